"""The robot with the pitcher in its hand."""

import numpy as np

from asvm_ros.motion.poses import inverse_pose
from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.setting import Setting
from asvm_ros.sim.things import PITCHER

LEVEL = np.array([0.0, 0.0, 0.0, -0.5, -0.5, 0.0, 1.8, 0.0, 0.73, 0.0])  # the hand points ahead, and holds it upright
SETTING = Setting(PITCHER, inverse_pose(PITCHER.true_grasps["body"]), posture=LEVEL, grip=0.02)
ATTENDANT = Attendant

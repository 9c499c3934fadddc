"""The robot with the pitcher in fingers that feel."""

from dataclasses import replace

from asvm_ros.sim.attendant import Attendant
from asvm_ros.sim.venues import pour

SETTING = replace(pour.SETTING, touch=True, squeeze=0.0015)
ATTENDANT = Attendant

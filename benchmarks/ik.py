"""One IK step with position and speed limits on the ten joints, against pink, mink and placo; and the scenarios' speed.

Each solver gets the same postures along one reach, and its time includes its forward kinematics.
"""

from collections.abc import Callable
from time import process_time

import mink
import numpy as np
import pink
import pinocchio as pin
import placo
from common import seconds, show

import asvm_ros
from asvm_ros.arrays import Array
from asvm_ros.motion.poses import displacement
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.scenarios.reaches import EPISODES, run_episodes
from asvm_ros.sim.mujoco_model import build_model
from asvm_ros.sim.setting import EMPTY
from asvm_ros.sim.simulation import Simulation
from asvm_ros.teachers.example import example_model

DT = 1e-3
ROBOT = Robot()
KINEMATICS = Kinematics(ROBOT)
HOME = np.array([0.0, 0.0, 0.0, *ROBOT.home])
GOAL = KINEMATICS.pose(HOME + np.array([0.8, 0.3, 0.2, 0.3, -0.7, 0.2, -0.2, 0.3, -0.3, 0.4]))
Step = Callable[[Array], object]


def ours(avoid_collisions: bool) -> Step:
    ik = InverseKinematics(KINEMATICS, avoid_collisions)
    return lambda q: ik.step(q, displacement(KINEMATICS.pose(q), GOAL), DT)


def with_pink() -> Step:
    configuration = pink.Configuration(KINEMATICS.model, KINEMATICS.model.createData(), HOME)
    task = pink.FrameTask(ROBOT.tool_frame, position_cost=1.0, orientation_cost=0.25, gain=DT)
    task.set_target(pin.XYZQUATToSE3(GOAL))

    def step(q: Array) -> object:
        configuration.update(q)
        return pink.solve_ik(configuration, [task], DT, solver="daqp", damping=2e-4, safety_break=False)

    return step


def with_mink() -> Step:
    model = build_model(ROBOT, EMPTY)
    configuration, positions = mink.Configuration(model), np.zeros(model.nq)
    task = mink.FrameTask(ROBOT.tool_frame, "body", position_cost=1.0, orientation_cost=0.25, gain=DT)
    task.set_target(mink.SE3(GOAL[[6, 3, 4, 5, 0, 1, 2]]))
    limits = [
        mink.ConfigurationLimit(model),
        mink.VelocityLimit(model, dict(zip(ROBOT.joints, KINEMATICS.speed_limits, strict=True))),
    ]

    def step(q: Array) -> object:
        positions[: len(q)] = q
        configuration.update(positions)
        return mink.solve_ik(configuration, [task], DT, "daqp", damping=2e-4, limits=limits)

    return step


def with_placo() -> Step:
    robot = placo.RobotWrapper(str(ROBOT.urdf), placo.Flags.ignore_collisions)
    solver = placo.KinematicsSolver(robot)
    solver.mask_fbase(True)
    for name in ROBOT.finger_joints:
        solver.mask_dof(name)
    solver.dt = DT
    solver.enable_joint_limits(True)
    solver.enable_velocity_limits(True)
    solver.add_regularization_task(2e-4)
    task = solver.add_frame_task(ROBOT.tool_frame, pin.XYZQUATToSE3(GOAL).homogeneous)
    task.configure("tool", "soft", 1.0, 0.25**2)
    state = robot.state.q.copy()

    def step(q: Array) -> object:
        state[7 : 7 + len(q)] = q
        robot.state.q = state
        robot.update_kinematics()
        return solver.solve(False)

    return step


def steps() -> None:
    postures, step = [HOME], ours(avoid_collisions=False)
    for _ in range(2999):
        postures.append(postures[-1] + DT * step(postures[-1]))
    solvers = {
        "ours": step,
        "ours_with_collisions": ours(True),
        "pink": with_pink(),
        "mink": with_mink(),
        "placo": with_placo(),
    }
    times = {
        name: seconds(lambda step=step: list(map(step, postures))) / len(postures) for name, step in solvers.items()
    }
    show("ik step", **{f"{name}_us": 1e6 * time for name, time in times.items()})
    show("ik ratio", **{name: times[name] / times["ours"] for name in ("pink", "mink", "placo")})


def scenarios() -> None:
    simulation = Simulation(asvm_ros.load(example_model()))
    for name in EPISODES:
        run_episodes(name, simulation, 0, range(1))
        start, simulated = process_time(), 0.0
        for number in range(1, 11):
            run_episodes(name, simulation, 0, range(number, number + 1))
            simulated += simulation.world.time
        show(f"scenario {name}", times_real_time=simulated / (process_time() - start))


if __name__ == "__main__":
    steps()
    scenarios()

"""Kinematics, and the IK on MuJoCo's dynamics."""

from dataclasses import replace

import daqp
import numpy as np
import pinocchio as pin
import pytest
from rosbags.highlevel import AnyReader

from asvm_ros.arrays import lengths, unit
from asvm_ros.motion.poses import displacement, separation, to_local
from asvm_ros.motion.solids import BOX, CYLINDER, SPHERE, TWIST, Shape, distance_to, solid_row
from asvm_ros.robot import ik_law
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics, along_base
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.least_squares import project, room_to_project
from asvm_ros.robot.shapes import covering_spheres
from asvm_ros.sim.world import World

ROBOT = Robot()
HOME = np.array([0, 0, 0, *ROBOT.home])
MOUNT = np.array([0.42, 0.18, 0.655])


@pytest.fixture(scope="module")
def kinematics():
    return Kinematics(ROBOT)


def jacobian(kinematics, q):
    return np.column_stack(
        [displacement(kinematics.pose(q), kinematics.pose(q + step)) / 1e-7 for step in 1e-7 * np.eye(10)]
    )


def drive(kinematics, q, twist_at, seconds, lag=0.0):
    """Joint positions and commands at each tick. `lag` is a first-order lag on top of the drives' own."""
    world, ik = World(ROBOT), InverseKinematics(kinematics)
    world.reset(q)
    positions, commands, lagged = [], [], np.zeros(10)
    for _ in range(round(1000 * seconds)):
        commands.append(ik.step(world.q, twist_at(kinematics.pose(world.q)), 1e-3))
        lagged += (commands[-1] - lagged) * 1e-3 / max(lag, 1e-3)
        world.drives.command_base(*along_base(lagged, world.q[2]))
        world.drives.command_arm(lagged[3:])
        world.step()
        assert not world.in_contact
        positions.append(world.q.copy())
    return np.array(positions), np.array(commands)


def towards(goal):
    """With the orientation that the tool has at first."""
    first = []

    def twist(pose):
        first.append(pose)
        error = 4 * displacement(pose, np.append(goal, first[0][3:]))
        return np.append(error[:3] * min(1, 0.4 / lengths(error[:3])), error[3:])

    return twist


def test_forward_kinematics_has_the_published_geometry(kinematics):
    for arm, flange in (([0] * 7, [0, 0, 1.1785]), ([0, -0.5, 0, 1.2, 0, -0.8, 0], [0.62520, 0, 0.54879])):
        np.testing.assert_allclose(kinematics.pose(np.array([0, 0, 0, *arm], float))[:3] - MOUNT, flange, atol=1e-5)


def test_forward_kinematics_matches_the_real_arm(kinematics, shared_data):
    errors = []
    for path in sorted((shared_data / "lwr" / "train").glob("*/*.bag")):
        with AnyReader([path]) as bag:
            heard = {"/KUKA/Pose": {}, "/KUKA/joint_states": {}}
            for connection, _, raw in bag.messages([c for c in bag.connections if c.topic in heard]):
                message = bag.deserialize(raw, connection.msgtype)
                heard[connection.topic][message.header.seq] = message
        poses, joints = heard.values()
        for number in poses.keys() & joints.keys():
            p, q = poses[number].pose.position, poses[number].pose.orientation
            recorded = np.array([*(MOUNT + np.array([p.x, p.y, p.z])), q.x, q.y, q.z, q.w])
            errors.append(separation(kinematics.pose(np.append(np.zeros(3), joints[number].position)), recorded))
    distances, angles = np.transpose(errors)
    assert len(errors) > 25_000
    assert distances.max() < 1e-3
    assert angles.max() < np.radians(0.2)


def test_mujoco_and_pinocchio_agree(kinematics):
    world = World(ROBOT)
    for q in np.random.default_rng(0).uniform(-2, 2, (10, 10)):
        world.reset(q)
        assert max(separation(world.tool_pose, kinematics.pose(q))) < 1e-9


def test_the_drives_hold_their_command_within_their_limits():
    world = World(ROBOT)
    world.drives.command_arm([9.0, 0, 0, 0, 0, 0, 0])
    world.drives.command_fingers([0.06] * 3)
    history = []
    for _ in range(500):
        world.step()
        history.append([world.velocities[3], world.positions[-1]])
    speeds, finger = np.transpose(history)
    assert speeds[-1] == pytest.approx(np.radians(110), rel=0.01)
    assert np.diff(speeds).max() < 15.1e-3
    assert finger[80] < 0.06 * 0.95 < finger[-1]


def test_with_no_limit_active_it_is_damped_least_squares(kinematics):
    twist = np.array([0.002, 0.004, -0.003, 0.005, 0.0, -0.01])  # so slow that posture has no say
    scale = np.array([1] * 3 + [ik_law.TURN_LENGTH] * 3)
    j, mobility = scale[:, None] * jacobian(kinematics, HOME), np.diag([1 / ik_law.PARKED_WEIGHT] * 3 + [1] * 7)
    expected = mobility @ j.T @ np.linalg.solve(j @ mobility @ j.T + ik_law.DAMPING**2 * np.eye(6), scale * twist)
    np.testing.assert_allclose(InverseKinematics(kinematics).step(HOME, twist, 1.0), expected, atol=1e-5)


def test_the_inequality_solver_agrees_with_daqp():
    rng = np.random.default_rng(0)
    for _ in range(100):
        root, free = rng.normal(size=(6, 6)), rng.normal(0, 2, 6)
        hessian, rows = (
            root @ root.T + 0.1 * np.eye(6),
            np.column_stack([rng.normal(size=(12, 6)), rng.uniform(0, 1, 12)]),
        )
        expected = daqp.solve(hessian, -hessian @ free, rows[:, :6].copy(), rows[:, 6].copy())[0]
        project(np.linalg.cholesky(hessian), free, rows, room_to_project(6))
        np.testing.assert_allclose(free, expected, atol=1e-4)


def test_a_motion_that_saturates_a_speed_limit_keeps_its_direction(kinematics):
    saturated = 0
    for heading in unit(np.random.default_rng(0).normal(size=(40, 3))):
        velocities = InverseKinematics(kinematics, avoid_collisions=False).step(
            HOME, np.append(8 * heading, [0] * 3), 10.0
        )
        saturated += np.abs(velocities / kinematics.speed_limits).max() == pytest.approx(1)
        assert unit(jacobian(kinematics, HOME)[:3] @ velocities) @ heading > np.cos(np.radians(3))
    assert saturated > 10


def test_position_speed_and_acceleration_limits_hold(kinematics):
    nearest = np.inf
    for twist in np.array([[0, 0, 0, 0, 3, 0], [2, -1, 0, 0, -3, 0], [0, 0, -1, 0, 0, 4], [-2, 0, -0.5, 0, 2, 0]]):
        positions, commands = drive(kinematics, HOME, lambda pose, twist=twist: twist, 5.0)
        nearest = min(nearest, np.minimum(positions - kinematics.lower, kinematics.upper - positions).min())
        assert (np.abs(commands) <= kinematics.speed_limits + 1e-9).all()
        assert (np.abs(np.diff(commands, axis=0)) <= 1e-3 * np.array(ROBOT.accelerations) + 1e-9).all()
    assert 0 < nearest < 0.03  # a limit was met, and not passed


@pytest.mark.parametrize("beyond", [1e-4, 1e-2])
def test_a_start_outside_a_limit_recovers(kinematics, beyond):
    q = HOME.copy()
    q[6] = kinematics.upper[6] + beyond
    assert InverseKinematics(kinematics).step(q, np.array([-0.1, 0, 0, 0, 0, 0]), 1.0)[6] < 0
    goal = kinematics.pose(HOME)[:3]
    positions, _ = drive(kinematics, q, towards(goal), 3.0)
    assert (positions[100:, 6] < kinematics.upper[6]).all()
    assert lengths(kinematics.pose(positions[-1])[:3] - goal) < 1e-3


@pytest.mark.parametrize("lag", [0.0, 0.05])
def test_it_leaves_the_singular_zero_posture(kinematics, lag):
    goal = kinematics.pose(np.zeros(10))[:3] - [0, 0, 0.3]
    positions, commands = drive(kinematics, np.zeros(10), towards(goal), 5.0, lag)
    assert lengths(kinematics.pose(positions[-1])[:3] - goal) < 1e-3
    assert np.abs(commands[-500:]).max() < 0.01


@pytest.mark.parametrize("lag", [0.0, 0.05])
def test_a_target_out_of_reach_causes_no_oscillation(kinematics, lag):
    positions, commands = drive(kinematics, HOME, towards(np.array([0.8, 0.2, 2.5])), 10.0, lag)
    assert kinematics.pose(positions[-1])[2] > 1.65
    late = commands[4000:]
    assert not ((late > 0.005).any(axis=0) & (late < -0.005).any(axis=0)).any()  # no joint turns back
    assert np.abs(late[-1]).max() < 0.05


def test_a_near_target_leaves_the_base_still_and_a_far_one_drives_it(kinematics):
    start = kinematics.pose(HOME)[:3]
    for offset in ([0.15, 0, -0.1], [0, 0.25, -0.1], [0.1, -0.2, -0.3]):
        assert not drive(kinematics, HOME, towards(start + offset), 2.5)[1][:, :3].any()
    positions, _ = drive(kinematics, HOME, towards(start + [2, 0.5, -0.3]), 8.0)
    assert lengths(kinematics.pose(positions[-1])[:3] - start - [2, 0.5, -0.3]) < 1e-3
    assert positions[-1, 6] > 0.8  # the elbow is still bent


def test_the_arm_does_not_hit_its_own_base(kinematics):
    positions, _ = drive(
        kinematics, np.append(HOME[:3], [2.6, *HOME[4:]]), lambda pose: np.array([0, 0, -0.5, 0, 0, 0]), 4.0
    )
    assert kinematics.pose(positions[-1])[2] < 0.85  # it came close; `drive` checks for contact


def test_the_tool_stays_in_the_workspace():
    boxed = Kinematics(replace(ROBOT, workspace=((0, -1, 1.2), (0.9, 1, 2))))
    positions, _ = drive(boxed, HOME, towards(np.array([1.5, 0.2, 0.9])), 3.0)
    tools = np.array([boxed.pose(q) for q in positions])
    assert 0.89 < tools[:, 0].max() < 0.901
    assert 1.199 < tools[:, 2].min() < 1.21


@pytest.mark.parametrize("wall", [np.inf, 0.01])
def test_a_dodge_is_slow_on_a_slow_robot_and_ends_at_the_workspace(kinematics, wall):
    start = kinematics.pose(HOME)
    box = (-9, -9, 0), (9, min(start[1] + wall, 9), 9)
    ik, q, places = InverseKinematics(Kinematics(replace(ROBOT, speed_scale=0.25, workspace=box))), HOME, [start[:3]]
    for _ in range(300):
        ball = np.array(solid_row(Shape(SPHERE, np.full(3, 0.2), start)))
        ball[1], ball[TWIST + 1] = places[-1][1] - 0.22, 2.0
        q = q + 1e-3 * ik.step(q, np.zeros(6), 1e-3, ball[None])
        places.append(kinematics.pose(q)[:3])
    assert 0 < places[-1][1] - start[1] < min(wall, 0.15)
    speeds = 1e3 * lengths(np.diff(places, axis=0))
    assert speeds.max() < 0.6 and speeds[-100:].max() < 0.3


@pytest.mark.parametrize(("kind", "size"), [(BOX, [0.3, 0.1, 0.2]), (CYLINDER, [0.1, 0.1, 0.4]), (SPHERE, [0.2] * 3)])
def test_distances_normals_and_covering_spheres(kind, size):
    rng = np.random.default_rng(0)
    shape = Shape(
        kind, np.array(size), np.append([0.1, 0.2, 0.3], pin.Quaternion(pin.exp3(np.array([0.4, -1, 0.2]))).coeffs())
    )
    solid, cover = solid_row(shape), np.array(covering_spheres(shape))
    for point in rng.normal(shape.pose[:3], 0.15, (300, 3)):
        distance, normal = distance_to(solid, tuple(point))
        surface = point - distance * np.array(normal)
        assert distance_to(solid, tuple(surface))[0] == pytest.approx(0, abs=1e-9)
        assert (np.abs(to_local(shape.pose, tuple(surface))) <= shape.size / 2 + 1e-9).all()
        assert (lengths(cover[:, :3] - surface) <= cover[:, 3] + 1e-9).any()

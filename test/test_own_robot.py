import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import numpy as np
import pytest
import rclpy
import yaml
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState

from asvm_ros import RobotError, load
from asvm_ros.files import share
from asvm_ros.motion.poses import compose, separation
from asvm_ros.nodes.controller import Controller
from asvm_ros.nodes.joints import JointReader
from asvm_ros.nodes.messages import fill_pose
from asvm_ros.nodes.operator import operate
from asvm_ros.nodes.wiring import Wiring
from asvm_ros.robot.description import Robot
from asvm_ros.robot.ik import InverseKinematics
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.robot.robot_file import load_robot
from asvm_ros.scenarios.episode import nearest_grasp
from asvm_ros.sim import green, things
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.venues import basket
from asvm_ros.skills.driver import Percept

UR5 = next(file.locate() for file in files("example-robot-data") if file.name == "ur5_robot.urdf")
JOINTS = ["elbow_joint", "shoulder_lift_joint", "shoulder_pan_joint", "wrist_1_joint", "wrist_2_joint", "wrist_3_joint"]
OBJECT = np.array([0.55, 0.25, 0.1, 0, 0, 1.0, 0])  # what the plant's camera sees, in the world


def robot_file(folder, **changes):
    template = yaml.safe_load(share("config/my_robot.yaml").read_text())
    entries = template | {"urdf": str(UR5), "joints": JOINTS} | changes
    entries["camera"]["frame"] = "camera"
    entries["topics"] |= {"arm_commands": "/driver/commands", "object_pose": "/seen"}
    (folder / "my.yaml").write_text(yaml.safe_dump({key: value for key, value in entries.items() if value is not None}))
    return str(folder / "my.yaml")


@pytest.mark.parametrize(("output", "rate"), [("velocity", None), ("position", 125), ("trajectory", 100)])
def test_a_ur5_in_another_process_reaches_the_pitcher(tmp_path, pitcher_file, kill, output, rate):
    path = robot_file(tmp_path, output=output, rate=rate, speed_scale=0.7)
    asvm = [sys.executable, "-m", "asvm_ros"]
    plant = subprocess.Popen([sys.executable, str(Path(__file__).with_name("arm_plant.py")), path])
    graph = subprocess.Popen([*asvm, "up", "--robot", path, "--model", pitcher_file, "--headless"])

    def both_run():
        assert (plant.poll(), graph.poll()) == (None, None)

    try:
        with operate(both_run) as operator:
            operator.wait_for("the controller", lambda: operator.texts["status"] == "stopped: not activated")
            before = operator.pose("ee_pose")
            operator.pause(0.5)
            assert operator.texts["status"] == "stopped: not activated"
            assert max(separation(before, operator.pose("ee_pose"))) < 1e-6
            subprocess.run([*asvm, "activate"], check=True, timeout=60)
            operator.wait_for("arrival", lambda: operator.texts["status"] == "arrived", 60)
            assert nearest_grasp(operator.pose("ee_pose"), OBJECT, things.PITCHER.true_grasps).within_tolerance
            subprocess.run([*asvm, "hold"], check=True, timeout=60)
            operator.wait_for("the hold", lambda: operator.texts["status"] == "stopped: held")
    finally:
        graph.terminate()
        ended = graph.wait(60)
        kill(plant)
    assert ended == 0


def test_odometry_places_a_mobile_base_and_its_camera(tmp_path):
    camera = {"frame": "camera", "parent": "base_link", "position": [0.1, 0, 0], "orientation": [0, 0, 0, 1]}
    path = robot_file(tmp_path, odometry_topic="/odom", camera=camera)
    rclpy.init(context=(context := rclpy.Context()))
    wiring = Wiring(["/odom", "/joint_states", "/seen"])
    node = Controller(wiring, context=context, parameter_overrides=[Parameter("robot", value=path)])
    try:
        senses, odometry, base = node.senses, Odometry(), np.array([2.0, 1.0, 0, 0, 0, np.sqrt(0.5), np.sqrt(0.5)])
        wiring.tick_time = 1.0
        wiring.publisher(node, JointState, "/joint_states")(JointState(name=JOINTS, position=[0.3] * 6))
        assert senses.joint_problem(1.0) == "no fresh odometry on /odom"
        on_base = senses.kinematics.pose(senses.joints.q)
        fill_pose(odometry.pose.pose, base)
        wiring.publisher(node, Odometry, "/odom")(odometry)
        assert senses.joint_problem(1.0) == ""
        assert max(separation(senses.kinematics.pose(senses.joints.q), compose(base, on_base))) < 1e-9
        seen = PoseStamped()
        seen.header.frame_id, seen.pose.position.x = "camera", 0.4
        wiring.publisher(node, PoseStamped, "/seen")(seen)
        assert senses.scene.at(1.0).object_pose[:3] == pytest.approx([2.0, 1.5, 0])
    finally:
        node.destroy_node()
        rclpy.shutdown(context=context)


def test_a_wrist_camera_is_placed_where_it_was_when_it_saw(tmp_path):
    camera = {"frame": "camera", "parent": "tool0", "position": [0, 0, 0], "orientation": [0, 0, 0, 1]}
    path, seen = robot_file(tmp_path, camera=camera), PoseStamped()
    seen.header.frame_id, seen.header.stamp.sec = "camera", 1
    rclpy.init(context=(context := rclpy.Context()))
    wiring = Wiring(["/joint_states", "/seen"])
    node = Controller(wiring, context=context, parameter_overrides=[Parameter("robot", value=path)])
    try:
        send_joints = wiring.publisher(node, JointState, "/joint_states")
        see, wiring.tick_time = wiring.publisher(node, PoseStamped, "/seen"), 0.9
        see(seen)
        assert not node.senses.scene.object.seen
        for wiring.tick_time, angle in ((0.95, 0.2), (1.0, 0.3), (1.05, 0.4)):
            send_joints(JointState(name=JOINTS, position=[angle] * 6))
        see(seen)
        then = node.senses.kinematics.pose(np.full(6, 0.3))
        assert max(separation(node.senses.scene.at(1.05).object_pose, then)) < 1e-6
    finally:
        node.destroy_node()
        rclpy.shutdown(context=context)


def test_a_mesh_counts_as_a_rod_beside_a_tiny_box_or_an_empty_one(tmp_path):
    for size in ("0.01 0.01 0.01", "0 0 0"):
        (tmp_path / "arm.urdf").write_text(
            Path(UR5).read_text().replace('<box size="0.01 0.01 0.01"/>', f'<box size="{size}"/>')
        )
        InverseKinematics(kinematics := Kinematics(load_robot(robot_file(tmp_path, urdf="arm.urdf"))))
        assert (
            max(shape.size[0] for shape in kinematics.shapes() if shape.joint == 6) == 2 * kinematics.robot.link_radius
        )


def test_an_endless_joint_may_be_reported_wrapped(tmp_path):
    (tmp_path / "arm.urdf").write_text(
        Path(UR5).read_text().replace('"wrist_3_joint" type="revolute"', '"wrist_3_joint" type="continuous"')
    )
    kinematics = Kinematics(load_robot(robot_file(tmp_path, urdf="arm.urdf")))
    joints = JointReader(kinematics.robot.joints, endless=kinematics.endless_joints)
    for now, angle in ((0.0, 3.14), (0.01, -3.14)):
        joints.update(JointState(name=JOINTS, position=[angle] * 6), now)
    assert joints.q == pytest.approx([-3.14] * 5 + [2 * np.pi - 3.14])


@pytest.mark.parametrize(("skill", "setting"), [("putt", green.SETTING), ("basket", basket.SETTING)])
def test_a_swing_that_would_leave_the_workspace_is_not_begun(taught, skill, setting):
    loop = Loop(setting)
    loop.driver = load(taught(skill).file).driver(Kinematics(Robot(workspace=((0, 0, 0), (0.1, 0.1, 0.1)))))
    assert not loop.run(1.5, lambda: loop.command.twist.any())
    assert loop.command.status.endswith("would leave the workspace")


def test_a_hand_with_a_longer_travel_must_say_so(tmp_path, taught):
    skill = load(taught("hold").file)
    skill.grip[0] = 0.1
    with pytest.raises(RobotError, match=r"taught to close to 0\.1, and the robot's finger_travel is 0\.06"):
        skill.driver(Kinematics(load_robot(robot_file(tmp_path, finger_commands=3))))
    kinematics, q = Kinematics(load_robot(robot_file(tmp_path, finger_commands=3, finger_travel=0.15))), np.zeros(6)
    touch = np.tile([0.1, 5.0, 0, 1, 0], (3, 1))
    assert skill.driver(kinematics).step(Percept(q, kinematics.pose(q), touch=touch)).fingers.min() > 0.1


def test_the_defaults_are_cautious(tmp_path):
    robot = load_robot(robot_file(tmp_path, speed_scale=None))
    assert (robot.speed_scale, robot.base_joints, robot.arm_joints[0]) == (0.25, (), "shoulder_pan_joint")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"speedscale": 0.1}, "unknown key speedscale"),
        ({"tool_frame": None}, "lacks the key tool_frame"),
        ({"tool_frame": "tcp"}, "choose from .*tool0"),
        ({"joints": JOINTS[:5]}, "each joint that moves tool0"),
        ({"speed_scale": "25%"}, "must be a number"),
        ({"speed_scale": 25}, "1 at most"),
        ({"output": "torque"}, "velocity, position, trajectory"),
        ({"workspace": {"min": [0, 0, 1], "max": [1, 1, 0]}}, "below"),
        ({"camera": {"position": [0, 0, 0], "orientation": [0, 0, 0, 0]}}, "unit quaternion"),
    ],
)
def test_a_wrong_robot_file_is_explained(tmp_path, changes, cause):
    with pytest.raises(RobotError, match=rf"my\.yaml: .*{cause}"):
        load_robot(robot_file(tmp_path, **changes))


def test_a_missing_or_unexpanded_urdf_is_named(tmp_path):
    with pytest.raises(RobotError, match=r"arm\.urdf: No such file"):
        load_robot(robot_file(tmp_path, urdf="arm.urdf"))
    (tmp_path / "arm.urdf").write_text('<robot xmlns:xacro="http://ros.org/wiki/xacro"><xacro:arm/></robot>')
    with pytest.raises(RobotError, match="xacro"):
        load_robot(robot_file(tmp_path, urdf="arm.urdf"))

from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TwistStamped, WrenchStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.parameter import Parameter
from rig import ARM, Rig
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, String
from std_srvs.srv import Trigger
from synthetic import take
from visualization_msgs.msg import Marker, MarkerArray

from asvm_ros import train
from asvm_ros.arrays import lengths
from asvm_ros.motion.poses import IDENTITY, advanced, compose
from asvm_ros.motion.solids import SPHERE, Shape
from asvm_ros.nodes.markers import shape_marker
from asvm_ros.nodes.messages import fill_pose
from asvm_ros.nodes.trainer import Trainer
from asvm_ros.nodes.viewer import Viewer
from asvm_ros.scenarios.episode import nearest_grasp
from asvm_ros.sim import things
from asvm_ros.stamps import stamp


@pytest.fixture
def start(pitcher_file):
    rigs = []

    def started(**parameters):
        while rigs:
            rigs.pop().close()
        rigs.append(Rig(**{"model": pitcher_file, **parameters}))
        return rigs[-1]

    yield started
    for rig in rigs:
        rig.close()


def arrive(rig):
    rig.wait(lambda: rig.texts["status"] == "arrived")
    miss = nearest_grasp(rig.world.tool_pose, rig.world.object_pose, things.PITCHER.true_grasps)
    assert miss.within_tolerance
    return miss.grasp


def publish(rig, topic, message):
    publisher = rig.probe.create_publisher(type(message), topic, 1)
    rig.wait(publisher.get_subscription_count, ticking=False)
    publisher.publish(message)


def test_it_reaches_and_changes_grasp_when_the_object_turns(start):
    rig = start()
    rig.run(0.5)
    assert (rig.texts["status"], rig.texts["grasp"]) == ("reaching", "handle")
    goal, push = PoseStamped(), WrenchStamped()
    fill_pose(goal.pose, advanced(things.START, np.array([0, 0.1, 0, 0, 0, 3.0]), 1.0))
    push.wrench.force.y = 250.0
    publish(rig, "sim/set_object_pose", goal)
    publish(rig, "sim/push", push)
    rig.wait(lambda: rig.world.data.xfrc_applied.any())
    assert arrive(rig) == rig.texts["grasp"] == "body"
    assert not rig.world.data.xfrc_applied.any()
    assert {value.key: value.value for value in rig.diagnostics["/asvm/simulator"].values}["contact_s"] == "0.000"


def test_it_lifts_keeps_its_grip_through_a_stop_and_a_new_model_and_releases(start, pitcher_file):
    rig = start(lift=0.1)
    rig.wait(lambda: rig.texts["hand"] == "lifted")
    rig.bend["object_pose"] = lambda message: []
    rig.run(0.5)
    assert rig.texts["status"] == "stopped: no fresh object_pose"
    del rig.bend["object_pose"]
    assert rig.set(model=pitcher_file, disabled_grasps=[rig.texts["grasp"]]).successful
    assert not rig.set(model="").successful
    rig.run(0.5)
    assert rig.world.object_is_held and rig.world.object_pose[2] == pytest.approx(things.START[2] + 0.1, abs=0.01)
    assert rig.set(lift=0).successful
    rig.wait(lambda: rig.texts["hand"] == "holding")
    assert rig.call(Trigger, "controller/release", Trigger.Request()).success
    rig.run(0.5)
    assert (rig.texts["hand"], rig.texts["status"], rig.world.object_is_touched) == ("open", "stopped: held", False)
    assert lengths(rig.world.object_pose[:3] - things.START[:3]) < 0.025


def test_the_ik_follows_no_twist_while_no_watchdog_is_connected(start):
    rig, twist = start(activate=False, needs_watchdog=True), TwistStamped()
    twist.twist.linear.z = 0.1
    rig.run(0.05)
    rig.send_twist(twist)
    assert not rig.commands[ARM]
    publish(rig, "watchdog/ready", Empty())
    rig.wait(lambda: rig.send_twist(twist) or rig.commands[ARM])


def test_after_a_stall_the_ik_starts_from_rest(start):
    rig = start()
    rig.run(0.5)
    assert np.abs(rig.commands[ARM][-1]).max() > 0.2
    rig.commands[ARM].clear()
    rig.simulator._ticks += 300  # the clock runs on, with no callback
    rig.run(0.001)
    assert np.abs(rig.commands[ARM][0]).max() < 0.02


def test_a_late_marker_lives_from_its_arrival(start):
    rig = start(model="", pitcher=False)
    rig.run(0.5)
    marker, senses = (
        shape_marker("test", 0, Shape(SPHERE, np.full(3, 0.1), IDENTITY + 5 * np.eye(7)[0]), "world"),
        rig.controller.senses,
    )
    stamp(marker.header, senses.now() - 0.15)
    marker.lifetime.nanosec = 100_000_000
    publish(rig, "obstacles", MarkerArray(markers=[marker]))
    rig.wait(lambda: len(senses.scene.at(senses.now()).solids), ticking=False)
    assert not len(senses.scene.at(senses.now() + 0.11).solids)


def test_a_model_with_no_fingers_leaves_them_alone(start, tmp_path):
    train([take("wipe", [[0.5, 0, 0.6], [0.5, 0.2, 0.5]])]).save(tmp_path / "m.npz")
    rig = start(model=str(tmp_path / "m.npz"), pitcher=False)
    rig.world.drives.command_fingers(0.02)
    rig.run(0.5)
    assert rig.texts["status"] == "reaching" and rig.world.positions[-3:] == pytest.approx(0.02, abs=1e-3)


def test_a_grip_made_blind_is_not_handed_to_a_model_that_watches_the_object(start, pitcher_file, tmp_path):
    reach = take("blind", [[0.5, 0, 0.6], [0.5, 0.2, 0.5]])
    train([replace(reach, fingers=0.03 * reach.times / reach.times[-1])]).save(tmp_path / "m.npz")
    rig = start(model=str(tmp_path / "m.npz"), pitcher=False, lift=0.05)
    rig.wait(lambda: rig.texts["hand"] == "lifted")
    assert "release it before" in rig.set(model=pitcher_file).reason


def test_nothing_moves_until_activated_and_hold_stops_it(start):
    rig = start(activate=False)
    rig.run(0.5)
    assert (rig.texts["status"], rig.commands[ARM]) == ("stopped: not activated", [])
    for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        assert rig.call(
            ChangeState, "controller/change_state", ChangeState.Request(transition=Transition(id=step))
        ).success
    rig.run(0.5)
    assert rig.speed > 0.1
    assert rig.call(Trigger, "controller/hold", Trigger.Request()).success
    rig.run(0.6)
    assert (rig.texts["status"], rig.commands[ARM][-1]) == ("stopped: held", [0.0] * 7)
    assert rig.speed < 1e-3


def test_with_no_model_nothing_drifts(start):
    rig = start(model="")
    before = rig.world.q.copy()
    rig.run(10.0)
    assert rig.texts["status"] == "stopped: no model"
    assert np.abs(rig.world.q - before).max() < 1e-6


def test_the_trainer_hands_a_model_to_the_running_controller(start, pitcher_demos, tmp_path):
    rig, steps = start(model=""), []
    rig.add(trainer := Trainer(context=rig.context, namespace="/asvm"))
    rig.probe.create_subscription(String, "trainer/progress", lambda message: steps.append(message.data), 100)

    def train_from(folder):
        trainer.set_parameters(
            [Parameter("demos", value=str(folder)), Parameter("model", value=str(tmp_path / "m.npz"))]
        )
        return rig.call(Trigger, "trainer/train", Trigger.Request())

    failure = train_from(tmp_path / "missing")
    assert (failure.success, failure.message) == (False, f"{tmp_path / 'missing'}: no such file or folder")
    assert train_from(pitcher_demos).success
    assert arrive(rig) == "handle"
    assert rig.texts["model"] == str(tmp_path / "m.npz")
    assert [step.split()[0] for step in steps] == ["failed:", *["reading"] * 24, *["learning"] * 3, "wrote"]


def test_parameters_change_at_run_time_and_bad_ones_change_nothing(start, pitcher_file, tmp_path):
    rig = start()
    (tmp_path / "bad.npz").write_bytes(b"junk")
    train([take("flat", [[0.5, 0], [0, 0]])]).save(tmp_path / "flat.npz")
    train([take("mm", [[500, 0, 0], [0, 0, 0]])]).save(tmp_path / "mm.npz")
    for values, cause in (
        ({"model": str(tmp_path / "bad.npz")}, "bad.npz: damaged"),
        ({"model": str(tmp_path / "flat.npz")}, "flat.npz: is a 2-D model"),
        ({"model": str(tmp_path / "mm.npz")}, "must be in metres"),
        ({"grasp": "spout"}, "body, handle, top"),
        ({"speed_scale": 2}, "1 at most"),
        ({"speed_scale": float("nan")}, "positive number"),
        ({"object_timeout": 9.0}, "read-only"),
    ):
        result = rig.set(**values)
        assert not result.successful
        assert cause in result.reason
    rig.run(0.3)
    assert (rig.texts["model"], rig.texts["grasp"]) == (pitcher_file, "handle")
    assert rig.set(disabled_grasps=["handle", "top"]).successful
    rig.wait(lambda: rig.texts["grasp"] == "body", 0.1)
    assert rig.set(disabled_grasps=[], grasp="top", speed_scale=1).successful
    assert arrive(rig) == "top"


def test_the_speed_scale_scales_the_speed(start):
    def travelled(scale):
        rig = start(speed_scale=scale)
        before = rig.world.tool_pose[:3]
        rig.run(0.8)
        return lengths(rig.world.tool_pose[:3] - before)

    assert travelled(0.25) / travelled(1.0) == pytest.approx(0.25, abs=0.04)


def restamped(seconds):
    def bend(message):
        message.header.stamp.sec = message.header.stamp.sec + seconds if seconds else 0
        message.header.stamp.nanosec *= bool(seconds)
        return [message]

    return bend


@pytest.mark.parametrize("shift", [0, 100, 1_700_000_000], ids=["zero", "in the future", "another clock"])
@pytest.mark.parametrize(("topic", "timeout"), [("joint_states", 0.1), ("object_pose", 0.3)])
def test_stale_input_brakes_the_robot_whatever_its_stamps(start, topic, timeout, shift):
    rig = start()
    rig.bend = {"joint_states": restamped(shift), "object_pose": restamped(shift)}
    rig.run(0.5)
    assert rig.speed > 0.1
    rig.bend[topic] = lambda message: []
    rig.run(timeout + 0.04)
    assert rig.texts["status"] == f"stopped: no fresh {topic}"
    rig.run(0.45)  # to slow down from 0.4 m/s at the base's 1 m/s²
    assert rig.commands[ARM][-1] == [0.0] * 7
    assert rig.speed < 0.005
    rig.bend[topic] = restamped(shift)
    rig.wait(lambda: rig.speed > 0.1, 0.5)


def spoil_joint(message):
    message.position[4] = float("nan")


@pytest.mark.parametrize(
    ("topic", "spoil", "cause"),
    [
        ("joint_states", spoil_joint, "NaN"),
        ("joint_states", lambda m: m.position.pop(), "13 names and 12 positions"),
        ("object_pose", lambda m: setattr(m.pose.position, "x", float("nan")), "NaN"),
        ("object_pose", lambda m: setattr(m.pose.orientation, "w", 0.0), "quaternion"),
        ("object_pose", lambda m: setattr(m.header, "frame_id", "camera"), "'camera'"),
    ],
)
def test_bad_input_is_refused_and_shows_in_diagnostics(start, topic, spoil, cause):
    rig = start()
    rig.bend[topic] = lambda message: (spoil(message), [message])[1]
    rig.run(0.6)
    assert rig.commands[ARM] == []
    report = rig.diagnostics["/asvm/controller"]
    assert report.level == report.ERROR
    assert f"refused {topic}" in report.message
    assert cause in report.message


def test_joint_states_in_any_order_with_extras_or_split_give_the_same_motion(start):
    def part(message, indices):
        names, positions = [*message.name, "torso"], [*message.position, float("nan")]
        return JointState(name=[names[i] for i in indices], position=[positions[i] for i in indices])

    ends = []
    for groups in ([range(13)], [range(13, -1, -1)], [range(3), [13], range(3, 10)]):
        rig = start()
        rig.bend["joint_states"] = lambda message, groups=groups: [part(message, group) for group in groups]
        rig.run(1.0)
        ends.append(rig.world.q.copy())
    np.testing.assert_array_equal(ends[1], ends[0])
    np.testing.assert_array_equal(ends[2], ends[0])


def test_cmd_vel_is_in_the_frame_of_a_turned_base(start):
    rig, twist, sent = start(model="", pitcher=False), TwistStamped(), []
    rig.world.reset(np.array([0, 0, np.pi / 2, -np.pi / 2, -0.8, 0, 0.5, 0, -0.5, 0]))
    rig.bend["cmd_vel"] = lambda message: (sent.append(message), [message])[1]
    twist.twist.linear.x, before = 0.3, rig.world.tool_pose[:3]
    for _ in range(600):
        rig.run(0.001)
        rig.send_twist(twist)
    assert sent[-1].header.frame_id == "base_link"
    assert sent[-1].twist.linear.y < -0.2  # the world's x is on the base's right
    assert rig.world.velocities[0] > 0.2
    assert rig.world.tool_pose[:3] - before == pytest.approx([0.17, 0, 0], abs=0.025)
    rig.run(0.5)  # the twists have stopped, as when the controller dies
    assert rig.speed < 0.005


def test_an_obstacle_on_the_topic_blocks_a_grasp_until_it_is_deleted(start):
    rig = start(speed_scale=0.1)
    place = compose(things.START, things.PITCHER.true_grasps["handle"])
    marker = shape_marker("test", 1, Shape(SPHERE, np.full(3, 0.1), place), "world")
    rig.wait(lambda: rig.texts["grasp"] == "handle")
    publish(rig, "obstacles", MarkerArray(markers=[Marker(type=Marker.ARROW), marker]))
    rig.wait(lambda: rig.texts["grasp"] == "top", 1.0)
    rig.wait(lambda: "not CUBE" in getattr(rig.diagnostics.get("/asvm/controller"), "message", ""), 1.0)
    marker.action = Marker.DELETE
    publish(rig, "obstacles", MarkerArray(markers=[marker]))
    rig.wait(lambda: len(rig.controller.senses.scene.at(rig.world.time).solids) == 1 + len(things.PITCHER.shapes), 1.0)


def test_a_model_with_no_object_lives_in_the_frame_of_the_mount_at_the_start(start, tmp_path):
    train([take("far", [[0.4, 0, 0.8], [1.0, 0.3, 0.8], [1.3, 0.2, 0.5]])]).save(tmp_path / "fixed.npz")
    rig = start(model=str(tmp_path / "fixed.npz"), pitcher=False)
    rig.wait(lambda: rig.texts["status"] == "arrived")
    assert rig.world.q[0] > 0.3
    assert lengths(rig.world.tool_pose[:3] - [1.72, 0.38, 1.155]) < 0.005


def test_the_viewer_publishes_markers(start):
    rig, heard = start(), []
    overrides = [Parameter("browser", value=False), Parameter("use_sim_time", value=False)]
    rig.add(viewer := Viewer(context=rig.context, namespace="/asvm", parameter_overrides=overrides))
    rig.probe.create_subscription(MarkerArray, "markers", heard.append, 1)
    rig.wait(
        lambda: viewer.tick() or (heard and {"scene", "path"} <= {m.ns for m in heard[-1].markers if not m.action})
    )
    markers = heard[-1].markers
    assert [marker.text for marker in markers if marker.ns == "names"] == ["body", "handle", "top"]
    assert {marker.ns for marker in markers} == {"scene", "grasps", "names", "takes", "path"}
    [top] = [marker.pose.position for marker in markers if marker.ns == "grasps" and marker.id == 2]
    assert [top.x, top.y, top.z] == pytest.approx(compose(things.START, IDENTITY + 0.23 * np.eye(7)[2])[:3], abs=0.005)

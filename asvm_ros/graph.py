"""Which programs make up each ROS graph. The launch files and the command line both start these."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from asvm_ros.demos.options import Reading
from asvm_ros.files import share, user_path
from asvm_ros.teachers.example import example_flights, example_model

if TYPE_CHECKING:
    from asvm_ros.robot.kinematics import Kinematics

NAMESPACE = "/asvm"
PARAMETERS = share("config/asvm.yaml")
DISCOVERY = "ROS_AUTOMATIC_DISCOVERY_RANGE"
OBJECT_IN_WORLD = "object_pose_in_world"  # the controller's topic for what a camera of the robot file sees
VARIANCE, CORRECTION = "take_variance", "correction"  # the controller's topics for the IK, and for the trainer
RECORDED_TOPICS = {
    "pose_topic": "the hand's pose",
    "object_topic": "the object's pose",
    "joints_topic": "the joint states",
    "hand_topic": "the fingers' command or state",
}

Parameters = dict[str, str | bool | int | float]


class Program(NamedTuple):
    name: str  # an executable of this package
    parameters: Parameters


def simulation(model: str | None, browser: bool = True, port: int = 8080, split: bool = False) -> list[Program]:
    """With no model the robot waits for the trainer. `split` gives each node of the loop a process of its own."""
    loaded = _checked_model(model) if model else None
    skill, pitcher = loaded.name if loaded else "", getattr(loaded, "in_object_frame", not loaded)
    parameters: Parameters = {
        "model": _absolute(model or ""),
        "pitcher": pitcher,
        "skill": skill,
        "activate": True,
        "needs_watchdog": split,
    }
    return [
        *(Program(name, parameters) for name in (["simulator", "controller", "ik", "watchdog"] if split else ["loop"])),
        *training("", "", skill),
        Program("viewer", {"browser": browser, "port": port, "draggable": pitcher} | _view_of(skill)),
    ]


def _view_of(skill: str) -> Parameters:
    return {"skill": skill, "draggable": skill in ("putt", "hold"), "pushable": skill == "pour"} if skill else {}


def correcting(programs: list[Program], demos: str, model: str, reuse: str, reading: Reading) -> list[Program]:
    """A graph that follows this model, in which nudges become takes in `demos`, and the trainer rewrites the model."""
    learning: Parameters = {"demos": _absolute(demos), "model": _absolute(model), "reuse": _absolute(reuse)}
    learning |= {name: str(value) for name, value in vars(reading).items()}
    learning["robot"] = programs[0].parameters.get("robot", "")
    added: dict[str, Parameters] = {"trainer": learning, "viewer": {"pushable": not learning["robot"]}}
    return [Program(name, {**parameters, **added.get(name, {"correct": True})}) for name, parameters in programs]


def catching(
    thing: str, model: str | None, browser: bool = True, port: int = 8080, split: bool = False
) -> list[Program]:
    """The simulation, with an object thrown at the robot in place of the table."""
    if model:
        from asvm_ros.skills.catcher import check_for_catching

        check_for_catching(_checked_model(model, ""), model)
    added: Parameters = {"throws": thing, "flights": example_flights(thing), "draggable": False}
    whole = simulation(model or example_model(thing), browser, port, split)
    return [Program(name, parameters | added) for name, parameters in whole]


def own_robot(
    robot: str, model: str | None, browser: bool = True, port: int = 8080, split: bool = False
) -> list[Program]:
    """Nothing moves until the controller is activated."""
    kinematics = _checked_robot(robot)
    if skill := (loaded := _checked_model(model)).name if model else "":
        loaded.driver(kinematics)
    parameters: Parameters = {"robot": _absolute(robot), "model": _absolute(model or ""), "needs_watchdog": True}
    return [
        *(Program(name, parameters) for name in [*(["controller", "ik"] if split else ["control"]), "watchdog"]),
        *training("", "", skill),
        Program("viewer", {"robot": _absolute(robot), "browser": browser, "port": port, "draggable": False}),
    ]


def recorder(
    demos: str, grasp: str, robot: str | None, topics: dict[str, str], split_at_rests: bool = False, skill: str = ""
) -> Program:
    """`topics` has some keys of RECORDED_TOPICS. A robot file gives others."""
    parameters: Parameters = {
        "demos": _absolute(demos),
        "grasp": grasp,
        "split_at_rests": split_at_rests,
        "skill": skill,
    }
    if robot:
        described = _checked_robot(robot).robot
        parameters["joints_topic"] = described.topic("joint_states")
        parameters["hand_topic"] = described.topic("hand_commands")
        parameters["object_topic"] = OBJECT_IN_WORLD if described.camera else described.topic("object_pose")
    return Program("recorder", parameters | topics)


def teaching(
    recording: Program, robot: str | None, planar: bool = False, browser: bool = True, port: int = 8080
) -> list[Program]:
    """The simulated arm starts limp. A real one gets no IK, so nothing here can move it."""
    skill = str(recording.parameters["skill"])
    if robot:
        source = Program("controller", {"robot": _absolute(robot)})
        view: Parameters = {"robot": _absolute(robot), "draggable": False}
    else:
        source = Program("loop", {"pitcher": not planar, "guided": True, "skill": skill})
        view = {"draggable": not planar, "planar": planar} | _view_of(skill)
    return [source, recording, *training("", "", skill), Program("viewer", view | {"browser": browser, "port": port})]


def training(demos: str, model: str, skill: str = "") -> list[Program]:
    """Given both paths, the trainer trains at once; either way it then serves trainer/train."""
    paths: Parameters = {"demos": _absolute(demos), "model": _absolute(model), "skill": skill}
    return [Program("trainer", paths | {"train_at_start": bool(demos and model)})]


def simulation_environment() -> dict[str, str]:
    """A simulation must not reach a real robot, so it stays on this machine unless the user says otherwise."""
    chosen = os.environ.get(DISCOVERY)
    if chosen == "SUBNET" and "ROS_DISTRO" in os.environ:  # ROS's setup script chose that, not the user
        chosen = None
    return {DISCOVERY: os.environ.get("ASVM_DISCOVERY_RANGE") or chosen or "LOCALHOST"}


def _checked_robot(path: str) -> "Kinematics":
    """A bad file gets one message, not one from each node."""
    from asvm_ros.robot.kinematics import Kinematics
    from asvm_ros.robot.robot_file import load_robot

    return Kinematics(load_robot(path))


def _checked_model(path: str, skill: str | None = None) -> Any:
    from asvm_ros.skills.catalogue import load_for_robot

    return load_for_robot(path, skill)


def _absolute(path: str) -> str:
    return path and str(user_path(path).absolute())

"""asvm train"""

import json
from argparse import Namespace
from typing import Any

from asvm_ros.cli.output import progress_bar, table
from asvm_ros.cli.reading import reading_of
from asvm_ros.errors import TrainingError
from asvm_ros.job import Job, train_to_file
from asvm_ros.robot.description import Robot
from asvm_ros.skills.skill import labelled

DEFAULTS = {"method": "default", "solver": "working_set", "objective": "mse", "sigma": None, "C": None}


def run(options: Namespace) -> int:
    choices = {name: getattr(options, name) for name in DEFAULTS}
    if options.skill and choices != DEFAULTS:
        raise TrainingError(f"the skill {options.skill} has nothing to tune; those options are for reaching")
    with progress_bar() as progress:
        summary = train_to_file(job_of(options)._replace(skill=options.skill), progress, **choices)
    print(json.dumps(summary) if options.json else _skill_text(summary) if options.skill else _text(summary))
    return 0


def job_of(options: Namespace) -> Job:
    robot = Robot()
    if options.robot:
        from asvm_ros.robot.robot_file import load_robot  # only this needs Pinocchio

        robot = load_robot(options.robot)
    return Job(options.demos, options.output, reading_of(options), reuse=options.reuse, robot=robot)


def _skill_text(summary: dict[str, Any]) -> str:
    return "\n".join(
        [
            table(labelled(summary["facts"])),
            *(f"Left out {reason}" for reason in summary["left_out"]),
            "Learned {skill} from {takes} takes in {training_s:.1f} s, and wrote {model}.".format(**summary),
        ]
    )


def _text(summary: dict[str, Any]) -> str:
    frame = {"object": "the object's frame", "fixed": "a fixed frame (they hold no object pose)"}[summary["frame"]]
    rows = [
        [
            grasp["name"],
            len(grasp["takes"]),
            f"{grasp['duration_s']:.1f} s",
            " ".join(f"{value:6.3f}" for value in grasp["attractor"]),
            f"{grasp['end_spread_mm']:.0f} mm",
            f"{grasp['sigma']:.3f}",
            grasp["support_vectors"],
        ]
        for grasp in summary["grasps"]
    ]
    return "\n".join(
        [
            f"Read {summary['takes']} takes in {summary['reading_s']:.1f} s, in {frame}.",
            table([["grasp", "takes", "duration", "attractor, m", "ends within", "σ, m", "support vectors"], *rows]),
            *(f"Left out {reason}" for reason in summary["left_out"]),
            *_grouping(summary),
            *(
                f"From the start of {source}, the model takes another way, {error} mm from it on average."
                for grasp in summary["grasps"]
                for source, error in grasp["followed_badly_mm"].items()
            ),
            *_certificate(summary),
            f"Trained in {summary['training_s']:.1f} s and wrote {summary['model']}.",
        ]
    )


def _grouping(summary: dict[str, Any]) -> list[str]:
    grouped = [grasp for grasp in summary["grasps"] if grasp["grouped"]]
    return [f"Grouped as {grasp['name']}, by where and how they end: {', '.join(grasp['takes'])}" for grasp in grouped]


def _certificate(summary: dict[str, Any]) -> list[str]:
    if summary["certified"]:
        return ["Certified: no grasp's field has a trap."]
    why = "Not certified: the paper's h has no mean function, so away from the takes nothing leads to the grasp."
    return [
        why,
        *(f"  A motion towards {name} ends at {tuple(place)}." for name, place in summary["dead_ends"].items()),
    ]

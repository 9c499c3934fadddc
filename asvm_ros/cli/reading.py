"""The arguments of the commands that read takes."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from asvm_ros.demos.options import LENGTH_UNITS, Reading


def add_reading_arguments(command: ArgumentParser) -> None:
    command.add_argument("demos", metavar="DEMOS", help="a folder with a sub-folder of bags or CSV files per grasp")
    group = command.add_argument_group("reading", "Needed only where the files leave a choice; an error then says so.")
    for flag, value, summary in [
        ("--pose-topic", "TOPIC", "the hand's pose; with --urdf, the joint states"),
        ("--object-topic", "TOPIC", "the object's pose, unless its name says `object`"),
        ("--tool-frame", "FRAME", "the hand, as a frame of TF or a link of the URDF"),
        ("--object-frame", "FRAME", "the object, as a frame of TF"),
        ("--base-frame", "FRAME", "put takes that have no object into this frame of TF"),
        ("--urdf", "FILE", "compute the hand's pose from joint states"),
    ]:
        group.add_argument(flag, metavar=value, default="", help=summary)
    group.add_argument("--units", choices=LENGTH_UNITS, help="of positions (default: m)")


def reading_of(options: Namespace) -> Reading:
    return Reading(**{field.name: getattr(options, field.name) or "" for field in fields(Reading)})

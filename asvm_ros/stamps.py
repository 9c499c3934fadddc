"""The time in a message's header, be it rclpy's or rosbags'."""

from typing import Any


def stamp(header: Any, seconds: float) -> None:
    time = header.stamp
    time.sec, time.nanosec = int(seconds), int(seconds % 1.0 * 1e9)


def stamp_of(header: Any) -> float:
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)

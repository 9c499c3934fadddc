"""Time and peak memory of reading a take from a 1 GB bag that also holds images, in a fresh process."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import show
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores

from asvm_ros.demos.storage import open_bag, typestore
from asvm_ros.demos.write import POSE_TYPE
from asvm_ros.teachers.reach import write_takes

IMAGE_TYPE, SIDE, SIZE = "sensor_msgs/msg/Image", 2000, 1e9
READ = """import asvm_ros, sys, time
read = asvm_ros.read_demos
start = time.perf_counter()
read(sys.argv[1])
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""


def write_with_images(take: Path, path: Path, storage: StoragePlugin) -> None:
    store, pixels = typestore(Stores.ROS2_JAZZY), np.random.default_rng(0).integers(256, size=SIDE**2, dtype=np.uint8)
    with open_bag(take) as bag:
        poses = list(bag.messages(["/asvm/ee_pose"]))
    with Writer(path, version=8, storage_plugin=storage) as writer:
        hand = writer.add_connection("/hand", POSE_TYPE, typestore=store)
        camera = writer.add_connection("/image", IMAGE_TYPE, typestore=store)
        for index, (_, time, pose) in enumerate(poses):
            writer.write(hand, round(1e9 * time), store.serialize_cdr(pose, POSE_TYPE))
            if index * SIDE**2 < SIZE:
                image = store.types[IMAGE_TYPE](pose.header, SIDE, SIDE, "mono8", 0, SIDE, pixels)
                writer.write(camera, round(1e9 * time), store.serialize_cdr(image, IMAGE_TYPE))


if __name__ == "__main__":
    for plugin in (StoragePlugin.MCAP, StoragePlugin.SQLITE3):
        with tempfile.TemporaryDirectory() as folder:
            write_takes(Path(folder), takes_per_grasp=1)
            write_with_images(Path(folder, "top/take00"), big := Path(folder, "big"), plugin)
            seconds, peak = subprocess.check_output([sys.executable, "-c", READ, big]).split()
            size = sum(file.stat().st_size for file in big.iterdir())
            show(plugin.name, size_mb=size / 1e6, seconds=float(seconds), peak_mb=int(peak) / 1e3)

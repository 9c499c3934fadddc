"""Small synthetic takes, and a way to follow a model from many starts."""

import numpy as np

from asvm_ros.arrays import arc_length, interpolate, lengths, minimum_jerk
from asvm_ros.demos.clean import clean
from asvm_ros.demos.take import Recording


def motion(corners, seconds=2.0, rate=100, idle=0.3):
    """Times and positions along a Bézier curve, from rest to rest."""
    curve = np.array(corners, float)[:, None]
    s = np.linspace(0, 1, 300)[:, None]
    while len(curve) > 1:
        curve = (1 - s) * curve[:-1] + s * curve[1:]
    times = np.arange(0, seconds + 2 * idle, 1 / rate)
    phase = np.clip((times - idle) / seconds, 0, 1)
    along = arc_length(curve[0])
    return times, interpolate(along[-1] * minimum_jerk(phase), along, curve[0])


def take(grasp, corners, **options):
    return clean(Recording(*motion(corners, **options), grasp), grasp)


def two_hooks(size=1.0):
    """Two planar grasps, whose takes first lead away from them."""
    return [
        take(
            name,
            size
            * np.array([[side * 0.3 + shift, 0.3], [side * 0.8, 0.6 + shift], [side * 0.9, -0.2], [side * 0.2, 0]]),
        )
        for name, side in (("left", -1), ("right", 1))
        for shift in (-0.04, 0.0, 0.04)
    ]


def write_csv(path, times, poses, header="t,x,y,z,qx,qy,qz,qw"):
    path.parent.mkdir(parents=True, exist_ok=True)
    names = ",".join(header.split(",")[: poses.shape[1] + 1])
    np.savetxt(path, np.column_stack([times, poses]), "%.9f", ",", header=names, comments="")
    return path


def follow(model, starts, grasp=None, seconds=25.0, step=0.002):
    """The end points, the number of U-turns within a step, and the top speed."""
    x, before, reversals, top_speed = np.array(starts, float), 0.0, 0, 0.0
    for _ in range(round(seconds / step)):
        velocity = model.velocity(x, grasp)
        speeds = lengths(velocity)
        reversals += (((velocity * before).sum(axis=1) < 0) & (speeds > 1e-4)).sum()
        x, before, top_speed = x + step * velocity, velocity, max(top_speed, speeds.max())
        if speeds.max() < 1e-5:
            break
    return x, reversals, top_speed


def starts_around(model, count=100, seed=0):
    cloud = np.vstack([part.takes.reshape(-1, 3) for part in model.parts])[:, : model.dimension]
    return cloud.mean(axis=0) + np.ptp(cloud, axis=0).max() * np.random.default_rng(seed).uniform(
        -1, 1, (count, model.dimension)
    )

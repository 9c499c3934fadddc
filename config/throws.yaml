# The throws of `asvm sim catch`. A pair is a uniform range. docs/catching.md explains each.
objects: [pitcher, glass]
drop_share: 0.33
drop_height: [0.6, 0.8]  # m above the aim
toss_time: [0.6, 0.9]  # s to the aim
toss_distance: [1.2, 1.8]  # m ahead of the aim
toss_bearing: [-0.4, 0.4]  # rad
toss_height: [-0.2, 0.2]  # m above the aim
miss: [0.2, 0.3]  # m from the waiting hand's grip to the aim, square to the path, in any direction
tilt: [0.0, 0.5]  # rad from upright at the release; it faces anywhere
spin: [2.0, 4.0]  # rad/s, about any axis

# Parameters of the nodes, at their defaults. docs/ros.md explains each.
/**/controller:
  ros__parameters:
    grasp: ""
    disabled_grasps: [""]
    close_hand: true
    lift: 0.0
    joint_timeout: 0.1
    object_timeout: 0.3
/**/ik:
  ros__parameters:
    joint_timeout: 0.1
    twist_timeout: 0.1
    variance_weighted: false
/**/watchdog:
  ros__parameters:
    command_timeout: 0.15
/**/simulator:
  ros__parameters:
    push_duration: 0.3
/**/trainer:
  ros__parameters:
    pose_topic: ""
    object_topic: ""
    units: ""

# A template for `asvm up --robot`. docs/own-robot.md explains every key. Units are m, rad and s.
urdf: my_robot.urdf  # relative to this file
joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6]  # in the order that the driver takes them
tool_frame: tool0  # the link whose poses the takes hold
output: velocity  # or position, or trajectory
speed_scale: 0.25
workspace:
  min: [-0.8, -0.8, 0.1]
  max: [0.8, 0.8, 1.2]
topics:
  joint_states: /joint_states
  arm_commands: /forward_velocity_controller/commands
  object_pose: /object_pose
camera:
  frame: camera_link
  position: [1.0, 0.0, 0.8]
  orientation: [0.0, 0.0, 1.0, 0.0]

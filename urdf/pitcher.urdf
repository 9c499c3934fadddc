<?xml version="1.0"?>
<!-- A 0.3 kg pitcher, 20 cm tall. Each grasp_* link is where the hand's `grip` link goes: z leads in, y is across the fingers. -->
<robot name="pitcher">
  <material name="blue"><color rgba="0.35 0.6 0.85 1"/></material>
  <link name="pitcher">
    <inertial><origin xyz="0 0 0"/><mass value="0.3"/><inertia ixx="0.00112" iyy="0.00112" izz="0.00024" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><cylinder radius="0.04" length="0.2"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><cylinder radius="0.04" length="0.2"/></geometry></collision>
    <visual><origin xyz="0.047 0 0.09" rpy="0 -0.5 0"/><geometry><box size="0.03 0.022 0.012"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="0.047 0 0.09" rpy="0 -0.5 0"/><geometry><box size="0.03 0.022 0.012"/></geometry></collision>
    <visual><origin xyz="-0.095 0 0"/><geometry><cylinder radius="0.009" length="0.13"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="-0.095 0 0"/><geometry><cylinder radius="0.009" length="0.13"/></geometry></collision>
    <visual><origin xyz="-0.068 0 0.059"/><geometry><box size="0.06 0.014 0.012"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="-0.068 0 0.059"/><geometry><box size="0.06 0.014 0.012"/></geometry></collision>
    <visual><origin xyz="-0.068 0 -0.059"/><geometry><box size="0.06 0.014 0.012"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="-0.068 0 -0.059"/><geometry><box size="0.06 0.014 0.012"/></geometry></collision>
  </link>
  <joint name="grasp_handle_joint" type="fixed">
    <parent link="pitcher"/><child link="grasp_handle"/><origin xyz="-0.095 0 0" rpy="0 1.5708 0"/>
  </joint>
  <link name="grasp_handle"/>
  <joint name="grasp_body_joint" type="fixed">
    <parent link="pitcher"/><child link="grasp_body"/><origin xyz="0 0 0" rpy="0 1.5708 3.14159"/>
  </joint>
  <link name="grasp_body"/>
  <joint name="grasp_top_joint" type="fixed">
    <parent link="pitcher"/><child link="grasp_top"/><origin xyz="0 0 0.08" rpy="0 3.14159 0"/>
  </joint>
  <link name="grasp_top"/>
</robot>

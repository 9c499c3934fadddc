<?xml version="1.0"?>
<!-- A 0.1 kg champagne glass, 20 cm tall. Each grasp_* link is where the hand's `grip` link goes: z leads in, y is across the fingers. -->
<robot name="glass">
  <material name="gold"><color rgba="0.9 0.78 0.4 1"/></material>
  <link name="glass">
    <inertial><origin xyz="0 0 0.01"/><mass value="0.1"/><inertia ixx="0.00042" iyy="0.00042" izz="0.00006" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.045"/><geometry><cylinder radius="0.028" length="0.11"/></geometry><material name="gold"/></visual>
    <collision><origin xyz="0 0 0.045"/><geometry><cylinder radius="0.028" length="0.11"/></geometry></collision>
    <visual><origin xyz="0 0 -0.052"/><geometry><cylinder radius="0.005" length="0.084"/></geometry><material name="gold"/></visual>
    <collision><origin xyz="0 0 -0.052"/><geometry><cylinder radius="0.005" length="0.084"/></geometry></collision>
    <visual><origin xyz="0 0 -0.097"/><geometry><cylinder radius="0.033" length="0.006"/></geometry><material name="gold"/></visual>
    <collision><origin xyz="0 0 -0.097"/><geometry><cylinder radius="0.033" length="0.006"/></geometry></collision>
  </link>
  <joint name="grasp_bowl_joint" type="fixed">
    <parent link="glass"/><child link="grasp_bowl"/><origin xyz="0 0 0.03" rpy="0 1.5708 3.14159"/>
  </joint>
  <link name="grasp_bowl"/>
  <joint name="grasp_stem_joint" type="fixed">
    <parent link="glass"/><child link="grasp_stem"/><origin xyz="0 0 -0.04" rpy="0 1.5708 0"/>
  </joint>
  <link name="grasp_stem"/>
</robot>

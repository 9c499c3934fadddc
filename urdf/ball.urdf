<?xml version="1.0"?>
<!-- A golf ball. -->
<robot name="ball">
  <material name="white"><color rgba="0.97 0.97 0.95 1"/></material>
  <link name="ball">
    <inertial><origin xyz="0 0 0"/><mass value="0.046"/><inertia ixx="8.5e-06" iyy="8.5e-06" izz="8.5e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><sphere radius="0.0215"/></geometry><material name="white"/></visual>
    <collision><geometry><sphere radius="0.0215"/></geometry></collision>
  </link>
</robot>

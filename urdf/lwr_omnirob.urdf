<?xml version="1.0"?>
<!-- A KUKA LWR 4+ and a three-finger hand on a KUKA omniRob. docs/robot.md gives the figures and which are assumed. -->
<robot name="lwr_omnirob">
  <material name="orange"><color rgba="0.96 0.45 0.08 1"/></material>
  <material name="grey"><color rgba="0.72 0.74 0.77 1"/></material>
  <material name="dark"><color rgba="0.2 0.21 0.24 1"/></material>

  <!-- The base is three joints, so that joint states alone place the whole robot in the world. -->
  <link name="world"/>
  <joint name="base_x" type="prismatic">
    <parent link="world"/><child link="slide_x"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-100" upper="100" velocity="1" effort="1000"/>
  </joint>
  <link name="slide_x">
    <inertial><origin xyz="0 0 0"/><mass value="0.001"/><inertia ixx="1e-06" iyy="1e-06" izz="1e-06" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="base_y" type="prismatic">
    <parent link="slide_x"/><child link="slide_y"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-100" upper="100" velocity="1" effort="1000"/>
  </joint>
  <link name="slide_y">
    <inertial><origin xyz="0 0 0"/><mass value="0.001"/><inertia ixx="1e-06" iyy="1e-06" izz="1e-06" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="base_yaw" type="revolute">
    <parent link="slide_y"/><child link="base_link"/><origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1000" upper="1000" velocity="1" effort="1000"/>
  </joint>
  <link name="base_link">
    <inertial><origin xyz="0 0 0.325"/><mass value="250"/><inertia ixx="19.36" iyy="38.6" izz="40.36" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.335"/><geometry><box size="1.196 0.712 0.63"/></geometry></collision>
    <visual><origin xyz="0 0 0.445"/><geometry><box size="1.196 0.712 0.37"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0 0.64"/><geometry><box size="1.196 0.712 0.02"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.16"/><geometry><box size="1.15 0.36 0.2"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.347 0.242 0.125" rpy="1.5708 0 0"/><geometry><cylinder radius="0.125" length="0.11"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.347 -0.242 0.125" rpy="1.5708 0 0"/><geometry><cylinder radius="0.125" length="0.11"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="-0.347 0.242 0.125" rpy="1.5708 0 0"/><geometry><cylinder radius="0.125" length="0.11"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="-0.347 -0.242 0.125" rpy="1.5708 0 0"/><geometry><cylinder radius="0.125" length="0.11"/></geometry><material name="dark"/></visual>
  </link>

  <joint name="arm_mount_joint" type="fixed">
    <parent link="base_link"/><child link="arm_mount"/><origin xyz="0.42 0.18 0.655"/>
  </joint>
  <link name="arm_mount">
    <inertial><origin xyz="0 0 0.055"/><mass value="1.2"/><inertia ixx="0.00229" iyy="0.00229" izz="0.00216" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.055"/><geometry><cylinder radius="0.07" length="0.11"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.055"/><geometry><cylinder radius="0.07" length="0.11"/></geometry></collision>
  </link>
  <joint name="arm_joint_1" type="revolute">
    <parent link="arm_mount"/><child link="arm_link_1"/><origin xyz="0 0 0.11"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="1.91986" effort="176"/>
  </joint>
  <link name="arm_link_1">
    <inertial><origin xyz="0 0 0.10025"/><mass value="2.3"/><inertia ixx="0.009775" iyy="0.009775" izz="0.00414" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.10025"/><geometry><cylinder radius="0.055" length="0.2005"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.10025"/><geometry><cylinder radius="0.055" length="0.2005"/></geometry></collision>
  </link>
  <joint name="arm_joint_2" type="revolute">
    <parent link="arm_link_1"/><child link="arm_link_2"/><origin xyz="0 0 0.2005"/><axis xyz="0 -1 0"/>
    <limit lower="-2.0944" upper="2.0944" velocity="1.91986" effort="176"/>
  </joint>
  <link name="arm_link_2">
    <inertial><origin xyz="0 0 0.1"/><mass value="2.3"/><inertia ixx="0.009737" iyy="0.009737" izz="0.00414" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.068"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.068"/></geometry></collision>
  </link>
  <joint name="arm_joint_3" type="revolute">
    <parent link="arm_link_2"/><child link="arm_link_3"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="2.23402" effort="100"/>
  </joint>
  <link name="arm_link_3">
    <inertial><origin xyz="0 0 0.1"/><mass value="2.3"/><inertia ixx="0.009737" iyy="0.009737" izz="0.00414" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry></collision>
  </link>
  <joint name="arm_joint_4" type="revolute">
    <parent link="arm_link_3"/><child link="arm_link_4"/><origin xyz="0 0 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" velocity="2.23402" effort="100"/>
  </joint>
  <link name="arm_link_4">
    <inertial><origin xyz="0 0 0.1"/><mass value="2.3"/><inertia ixx="0.009737" iyy="0.009737" izz="0.00414" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.068"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.068"/></geometry></collision>
  </link>
  <joint name="arm_joint_5" type="revolute">
    <parent link="arm_link_4"/><child link="arm_link_5"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="3.56047" effort="100"/>
  </joint>
  <link name="arm_link_5">
    <inertial><origin xyz="0 0 0.095"/><mass value="1.6"/><inertia ixx="0.006253" iyy="0.006253" izz="0.00288" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.095"/><geometry><cylinder radius="0.045" length="0.19"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.095"/><geometry><cylinder radius="0.045" length="0.19"/></geometry></collision>
  </link>
  <joint name="arm_joint_6" type="revolute">
    <parent link="arm_link_5"/><child link="arm_link_6"/><origin xyz="0 0 0.19"/><axis xyz="0 -1 0"/>
    <limit lower="-2.0944" upper="2.0944" velocity="3.21141" effort="38"/>
  </joint>
  <link name="arm_link_6">
    <inertial><origin xyz="0 0 0.039"/><mass value="1.49"/><inertia ixx="0.002096" iyy="0.002096" izz="0.002682" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.062"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.062"/></geometry></collision>
  </link>
  <joint name="arm_joint_7" type="revolute">
    <parent link="arm_link_6"/><child link="arm_link_7"/><origin xyz="0 0 0.078"/><axis xyz="0 0 1"/>
    <limit lower="-2.96706" upper="2.96706" velocity="3.21141" effort="38"/>
  </joint>
  <link name="arm_link_7">
    <inertial><origin xyz="0 0 -0.01"/><mass value="0.11"/><inertia ixx="0.0001027" iyy="0.0001027" izz="0.000198" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.015"/><geometry><cylinder radius="0.035" length="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.015"/><geometry><cylinder radius="0.035" length="0.03"/></geometry></collision>
  </link>
  <joint name="flange_joint" type="fixed">
    <parent link="arm_link_7"/><child link="flange"/><origin xyz="0 0 0"/>
  </joint>
  <link name="flange"/>

  <!-- A thumb faces two fingers across a 12 cm gap. Zero is open. -->
  <joint name="palm_joint" type="fixed">
    <parent link="flange"/><child link="palm"/><origin xyz="0 0 0.03"/>
  </joint>
  <link name="palm">
    <inertial><origin xyz="0 0 0.02"/><mass value="0.5"/><inertia ixx="0.001004" iyy="0.0001708" izz="0.001042" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.015"/><geometry><cylinder radius="0.025" length="0.03"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 -0.015"/><geometry><cylinder radius="0.025" length="0.03"/></geometry></collision>
    <visual><origin xyz="0 0 0.02"/><geometry><box size="0.05 0.15 0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.02"/><geometry><box size="0.05 0.15 0.04"/></geometry></collision>
  </link>
  <joint name="thumb_joint" type="prismatic">
    <parent link="palm"/><child link="thumb"/><origin xyz="0 -0.067 0.04"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.06" velocity="0.75" effort="40"/>
  </joint>
  <link name="thumb">
    <inertial><origin xyz="0 0 0.05"/><mass value="0.05"/><inertia ixx="4.248e-05" iyy="4.248e-05" izz="1.633e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.05"/><geometry><box size="0.014 0.014 0.1"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.014 0.014 0.1"/></geometry></collision>
  </link>
  <joint name="index_joint" type="prismatic">
    <parent link="palm"/><child link="index"/><origin xyz="0.017 0.067 0.04"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.06" velocity="0.75" effort="40"/>
  </joint>
  <link name="index">
    <inertial><origin xyz="0 0 0.05"/><mass value="0.05"/><inertia ixx="4.248e-05" iyy="4.248e-05" izz="1.633e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.05"/><geometry><box size="0.014 0.014 0.1"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.014 0.014 0.1"/></geometry></collision>
  </link>
  <joint name="middle_joint" type="prismatic">
    <parent link="palm"/><child link="middle"/><origin xyz="-0.017 0.067 0.04"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.06" velocity="0.75" effort="40"/>
  </joint>
  <link name="middle">
    <inertial><origin xyz="0 0 0.05"/><mass value="0.05"/><inertia ixx="4.248e-05" iyy="4.248e-05" izz="1.633e-06" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.05"/><geometry><box size="0.014 0.014 0.1"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.014 0.014 0.1"/></geometry></collision>
  </link>
  <joint name="grip_joint" type="fixed">
    <parent link="palm"/><child link="grip"/><origin xyz="0 0 0.12"/>
  </joint>
  <link name="grip"/>
</robot>

<!-- Boxes on the published joints of the robot. -->
<robot name="widowx">
  <link name="base_link"><collision><origin xyz="-0.03 0 0.035"/><geometry><box size="0.16 0.14 0.066"/></geometry></collision></link>
  <link name="shoulder_link"><collision><origin xyz="0 0 0.025"/><geometry><box size="0.06 0.08 0.045"/></geometry></collision></link>
  <joint name="waist" type="revolute"><parent link="base_link"/><child link="shoulder_link"/><origin xyz="0 0 0.0716" rpy="0 0 0"/><axis xyz="0 0 1"/><limit lower="-6.28" upper="6.28" effort="10" velocity="2"/></joint>
  <link name="upper_arm_link"><collision><origin xyz="0.01 0 0.135"/><geometry><box size="0.04 0.05 0.24"/></geometry></collision></link>
  <joint name="shoulder" type="revolute"><parent link="shoulder_link"/><child link="upper_arm_link"/><origin xyz="0 0 0.03865" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-3.77" upper="3.98" effort="10" velocity="2"/></joint>
  <link name="upper_forearm_link"><collision><origin xyz="0.085 0 0"/><geometry><box size="0.17 0.04 0.03"/></geometry></collision></link>
  <joint name="elbow" type="revolute"><parent link="upper_arm_link"/><child link="upper_forearm_link"/><origin xyz="0.04975 0 0.25" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-3.21" upper="4.29" effort="10" velocity="2"/></joint>
  <link name="lower_forearm_link"><collision><origin xyz="0.04 0 0"/><geometry><box size="0.07 0.04 0.03"/></geometry></collision></link>
  <joint name="forearm_roll" type="revolute"><parent link="upper_forearm_link"/><child link="lower_forearm_link"/><origin xyz="0.175 0 0" rpy="0 0 0"/><axis xyz="1 0 0"/><limit lower="-6.28" upper="6.28" effort="10" velocity="2"/></joint>
  <link name="wrist_link"><collision><origin xyz="0.035 0 0"/><geometry><box size="0.055 0.04 0.04"/></geometry></collision></link>
  <joint name="wrist_angle" type="revolute"><parent link="lower_forearm_link"/><child link="wrist_link"/><origin xyz="0.075 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-4.3" upper="3.49" effort="10" velocity="2"/></joint>
  <link name="gripper_link"><collision><origin xyz="0.022 0 0"/><geometry><box size="0.044 0.045 0.04"/></geometry></collision></link>
  <joint name="wrist_rotate" type="revolute"><parent link="wrist_link"/><child link="gripper_link"/><origin xyz="0.065 0 0" rpy="0 0 0"/><axis xyz="1 0 0"/><limit lower="-6.28" upper="6.28" effort="10" velocity="2"/></joint>
  <link name="fingers_link"><collision><origin xyz="-0.012 0 0"/><geometry><box size="0.02 0.1 0.035"/></geometry></collision></link>
  <joint name="ee_bar" type="fixed"><parent link="gripper_link"/><child link="fingers_link"/><origin xyz="0.066 0 0" rpy="0 0 0"/></joint>
  <link name="left_finger_link"><collision><origin xyz="0.021 -0.01 0"/><geometry><box size="0.042 0.01 0.018"/></geometry></collision></link>
  <joint name="left_finger" type="prismatic"><parent link="fingers_link"/><child link="left_finger_link"/><origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="0.015" upper="0.037" effort="10" velocity="2"/></joint>
  <link name="right_finger_link"><collision><origin xyz="0.021 0.01 0"/><geometry><box size="0.042 0.01 0.018"/></geometry></collision></link>
  <joint name="right_finger" type="prismatic"><parent link="fingers_link"/><child link="right_finger_link"/><origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/><limit lower="0.015" upper="0.037" effort="10" velocity="2"/><mimic joint="left_finger"/></joint>
  <link name="ee_gripper_link"/>
  <joint name="ee_gripper" type="fixed"><parent link="fingers_link"/><child link="ee_gripper_link"/><origin xyz="0.0276 0 0" rpy="0 0 0"/></joint>
</robot>

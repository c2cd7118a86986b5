"""ROS without ROS: bags from files, and a live ROS 2 robot through rosbridge."""

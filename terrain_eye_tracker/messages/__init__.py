"""Results as standard messages, built without importing ROS."""

"""The nodes that ours are timed against: `mediapipe` publishes pupils, `empty` only receives."""

import sys

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import Image


def main(kind):
    rclpy.init()
    node = rclpy.create_node(kind)
    lefts, rights = (
        node.create_publisher(PointStamped, f"eyes/{s}", 10) for s in ("left", "right")
    )
    if kind == "mediapipe":
        from benchmarks import peer

        mesh = peer.for_video()

    def on_image(image):
        pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 2)
        for pair in peer.pairs(mesh, cv2.cvtColor(pixels, cv2.COLOR_YUV2RGB_YUY2)):
            for publisher, (x, y) in ((lefts, pair.left), (rights, pair.right)):
                publisher.publish(PointStamped(header=image.header, point=Point(x=x, y=y)))

    node.create_subscription(
        Image, "image_raw", on_image if kind == "mediapipe" else lambda _: None, 1
    )
    rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])

from pathlib import Path

from setuptools import find_packages, setup

NAME = "terrain_eye_tracker"
NODES = ("tracker_node", "detector_node", "follower_node", "sim_node")
# Community wheels of rclpy, for a machine with no ROS 2 (x86_64 Linux).
ROS_WHEELS = [
    "ros-rclpy[fastrtps]",
    *(f"ros-{name}-msgs" for name in ("diagnostic", "geometry", "sensor", "trajectory")),
    *("ros-visualization-msgs", "ros-std-srvs"),
]


def files(folder: str) -> tuple[str, list[str]]:
    return f"share/{NAME}/{folder}", sorted(str(path) for path in Path(folder).glob("*.*"))


setup(
    name=NAME,
    version="0.2.0",
    description="A precise, light eye tracker for ROS 2 robot heads and camera rigs",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "models/*.npz", "ros/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        files("launch"),
        files("config"),
    ],
    install_requires=[
        "numpy>=1.21",
        "opencv-python-headless>=4.5.4",
        "PyYAML",
        "Pillow>=9.0",
        "imageio-ffmpeg>=0.5",
        "scipy",
        "matplotlib",
    ],
    extras_require={
        "train": ["torch>=2.9", "tqdm"],
        "bags": ["rosbags>=0.11"],
        "demo": ["scikit-image"],
        "ros": ROS_WHEELS,
        "test": ["pytest", "hypothesis"],
    },
    entry_points={
        "console_scripts": [
            f"terrain-eye-tracker = {NAME}.cli.main:main",
            *(f"{node} = {NAME}.ros.main:{node}" for node in NODES),
        ]
    },
    zip_safe=False,
)

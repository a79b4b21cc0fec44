from builtin_interfaces.msg import Time

from terrain_eye_tracker.ros.harness import values


def stamped(sec, nanosec=0):
    """Return an `alter` that sets an image's stamp."""

    def alter(image):
        image.header.stamp = Time(sec=sec, nanosec=nanosec)

    return alter


class Stream:
    """A camera, and the tracker's status about it."""

    def __init__(self, ros, camera=None, prefix=""):
        self.ros, self.camera = ros, camera or ros.camera(f"{prefix}image_raw")
        self.heard = ros.listen(f"{prefix}eyes/status")

    def send(self, image, alter=None):
        """Publish pixels or a ready message, stamped now unless `alter` changes that."""
        message = image if hasattr(image, "header") else self.ros.image(image)
        message.header = self.ros.header()
        if alter:
            alter(message)
        self.camera.publish(message)

    def until(self, image, alter=None, **wanted):
        """Send an image over and over until a new status has the wanted values; return it."""
        before = len(self.heard)

        def reached():
            return len(self.heard) > before and wanted.items() <= values(self.heard[-1]).items()

        self.ros.until(reached, lambda: self.send(image, alter))
        return values(self.heard[-1])

    def once(self, message, alter=None):
        """Send one message, and return the status that carries its header."""
        before = len(self.heard)
        self.send(message, alter)

        def answers():
            return [status for status in self.heard[before:] if status.header == message.header]

        self.ros.until(answers, period_s=0.002)
        return values(answers()[0])

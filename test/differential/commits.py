"""What the generators of table commits and view commits have in common."""

import time
import uuid

# Each server's own values stand in for these.
LOCATION = "<location>"
UUID = "<uuid>"


def update(action, **members):
    return {"action": action} | {key.replace("_", "-"): value for key, value in members.items()}


def recent_ms():
    """Within the allowed clock skew, but never mistaken for a time that a server chose."""
    return int(time.time() * 1000) - 5000


class Commits:
    """A step is a method that returns a few updates, made to suit `self.metadata`."""

    STEPS = {}  # each method's name, and its weight
    LAST_STEPS = ()  # these go at the end of their commit
    PROPERTIES = {
        "owner": ["ops", "", "größe\n"],
        "comment": ["a", "b"],
        "write.metadata.compression-codec": ["gzip", "none", "GZIP"],
        "write.metadata.path": [f"{LOCATION}/elsewhere"],
    }
    BAD_PROPERTIES = [{"write.metadata.compression-codec": "lz4"}, {"owner": 1}, {"owner": None}]

    def __init__(self, rng):
        self.rng = rng
        self.metadata = None

    def chance(self, probability):
        return self.rng.random() < probability

    def wrong(self):
        return self.chance(0.05)

    def some_uuid(self):
        return str(uuid.UUID(int=self.rng.getrandbits(128)))

    def some_properties(self):
        keys = self.rng.sample(list(self.PROPERTIES), self.rng.randint(0, 2))
        return {key: self.rng.choice(self.PROPERTIES[key]) for key in keys}

    def commit(self, metadata):
        self.metadata = metadata
        count = self.rng.choice([1, 1, 1, 1, 2, 2, 3])
        steps = self.rng.choices(list(self.STEPS), list(self.STEPS.values()), k=count)
        steps.sort(key=lambda step: step in self.LAST_STEPS)
        updates = [item for step in dict.fromkeys(steps) for item in getattr(self, step)()]
        if self.chance(0.02):
            self.garble(self.rng.choice(updates))
        return {"requirements": self.requirements(), "updates": updates}

    def garble(self, item):
        key = self.rng.choice(list(item))
        if self.chance(0.5):
            del item[key]
        else:
            item[key] = self.rng.choice([None, [[]], 1.5])

    def set_properties(self):
        updates = self.rng.choice(self.BAD_PROPERTIES) if self.wrong() else self.some_properties()
        return [update("set-properties", updates=updates)]

    def remove_properties(self):
        return [update("remove-properties", removals=list(self.some_properties()))]

    def set_location(self):
        return [update("set-location", location=LOCATION + self.rng.choice(["", "/a", "/b"]))]

    def assign_uuid(self):
        return [update("assign-uuid", uuid=self.some_uuid() if self.wrong() else UUID)]

"""What the robot can do. Each of these is taught with `asvm train --skill`; with none, it learns to reach."""

SKILLS = ("putt", "pour", "hold", "basket")

"""Seeded scenarios on the simulated robot, each with its baseline."""

# The module of each.
SCENARIOS = {
    "reach": "reaches",
    "switch": "reaches",
    "obstacles": "reaches",
    "grasp": "reaches",
    "catch": "catching",
    "putt": "putting",
    "constrained": "wiping",
    "pour": "pouring",
    "correct": "correcting",
    "hold": "holding",
    "basket": "lobbing",
}

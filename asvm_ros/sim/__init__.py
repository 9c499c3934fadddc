"""The MuJoCo world, the scripted teacher and the scenarios."""

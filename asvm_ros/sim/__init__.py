"""The MuJoCo world, and the control loop in it."""

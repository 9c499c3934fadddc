"""One colour for each grasp, in the browser, RViz and plots."""

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = (
    (0, 114, 178),
    (0, 158, 115),
    (204, 121, 167),
    (230, 159, 0),
    (86, 180, 233),
    (213, 94, 0),
    (120, 120, 120),
    (190, 175, 30),
)
PATH_COLOUR = (25, 25, 25)


def grasp_colour(index: int) -> tuple[int, int, int]:
    return PALETTE[index % len(PALETTE)]

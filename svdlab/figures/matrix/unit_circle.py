"""What a 2 × 2 matrix does to the unit circle: rotate, stretch, rotate."""

import numpy as np

from svdlab.core.matrix.demonstrations import PlaneMotion
from svdlab.figures import charts
from svdlab.figures.content import Section
from svdlab.jobs.matrix import MatrixDecomposition

FRAMES_A_STEP = 15
STOPS = ("Start", "Vᵀ", "Σ", "U")


def unit_circle(decomposition: MatrixDecomposition) -> Section:
    factors = decomposition.factors
    motion, angles = PlaneMotion.of(factors), np.linspace(0, 2 * np.pi, 61)
    shapes = {
        "Unit circle": np.array([np.cos(angles), np.sin(angles)]),
        "v₁, which ends as σ₁u₁": np.outer(factors.vt[0], [0, 1]),
        "v₂, which ends as σ₂u₂": np.outer(factors.vt[1], [0, 1]),
    }

    def drawn(time: float) -> list[charts.Trace]:
        moved = {name: motion.at(time) @ points for name, points in shapes.items()}
        return [charts.curve(y, name, x, line={"width": 3, "simplify": False}) for name, (x, y) in moved.items()]

    limit = 1.1 * max(factors.s[0], 1)
    play = {"frame": {"duration": 60, "redraw": False}, "transition": {"duration": 0}, "mode": "immediate"}
    stops = {"Play": None} | {stop: [str(step * FRAMES_A_STEP)] for step, stop in enumerate(STOPS)}
    buttons = [{"label": label, "method": "animate", "args": [frames, play]} for label, frames in stops.items()]
    menu = {"type": "buttons", "direction": "right", "x": 0, "xanchor": "left", "y": 1, "showactive": False}
    figure = charts.chart(
        "Rotate, stretch, rotate",
        "x",
        "y",
        drawn(0),
        height=520,
        xaxis={"range": [-limit, limit], "zeroline": True},
        yaxis={"range": [-limit, limit], "scaleanchor": "x"},
        updatemenus=[{**menu, "buttons": buttons, "bgcolor": "#F4F4F4", "font": {"color": "#222"}}],
    )
    figure.frames = [{"name": str(at), "data": drawn(at / FRAMES_A_STEP)} for at in range(3 * FRAMES_A_STEP + 1)]
    mirror = " This matrix also mirrors the plane, which is shown within the stretch." * bool(motion.stretch[1] < 0)
    return [
        figure,
        f"Vᵀ turns the plane by {np.degrees(motion.first):.1f}°, which lays v₁ and v₂ on the axes. Σ stretches them by "
        f"{factors.s[0]:.4g} and {factors.s[1]:.4g}. U turns the result by {np.degrees(motion.second):.1f}°." + mirror,
    ]

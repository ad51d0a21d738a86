"""Numbers as people read them."""


def show_points(value: float) -> str:
    """To the hundredth, without trailing zeros."""
    return f"{value:.2f}".rstrip("0").rstrip(".")

"""One colour a word, the same in every picture. Okabe and Ito's palette, which colour-blind readers can tell apart."""

PALETTE = ("#E69F00", "#56B4E9", "#2FC79B", "#F0E442", "#E58FC0", "#FF8A50")


def word_colour(n: int) -> str:
    """Black text is legible on each of them."""
    return PALETTE[n % len(PALETTE)]

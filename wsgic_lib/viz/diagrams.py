"""The book's block diagrams. They are drawn by code, so they show in Colab as they do in the site."""

from collections.abc import Mapping
from itertools import pairwise

from matplotlib.figure import Figure

from wsgic_lib.viz.colours import PALETTE

COLOURS = {"data": "white", "frozen": "#DDDDDD", "learned": PALETTE[1], "rule": PALETTE[3]}
LEGEND = "grey: frozen     blue: learned from captions     yellow: a fixed rule"
Node = tuple[float, float, str, str]  # x, y, kind, text
Arrow = tuple[str, str, str]  # from, to, label


def diagram(nodes: Mapping[str, Node], arrows: list[Arrow]) -> Figure:
    """Coordinates are in inches."""
    width, height = max(x for x, *_ in nodes.values()), max(y for _, y, *_ in nodes.values())
    figure = Figure(figsize=(width + 1.2, height + 1.1))
    ax = figure.add_axes((0, 0, 1, 1), xlim=(-0.6, width + 0.6), ylim=(-0.7, height + 0.4))
    ax.set_axis_off()
    blocks = {}
    for name, (x, y, kind, text) in nodes.items():
        frame = {"boxstyle": "round,pad=0.5", "fc": COLOURS[kind], "ec": "none" if kind == "data" else "#444444"}
        blocks[name] = ax.text(x, y, text, ha="center", va="center", fontsize=11, bbox=frame)
    for start, end, label in arrows:
        (x0, y0), (x1, y1) = nodes[start][:2], nodes[end][:2]
        ends = {"patchA": blocks[start].get_bbox_patch(), "patchB": blocks[end].get_bbox_patch()}
        ax.annotate("", (x1, y1), (x0, y0), arrowprops={"arrowstyle": "-|>", "color": "#444444", **ends})
        ax.text((x0 + x1) / 2 + 0.2 * (y0 != y1), (y0 + y1) / 2 + 0.15 * (x0 != x1), label, ha="center", va="center")
    ax.text(width / 2, -0.6, LEGEND, ha="center", fontsize=9, color="#444444")
    return figure


def _unlabelled(paths: list[str]) -> list[Arrow]:
    return [(start, end, "") for start, end in map(str.split, paths)]


def overview() -> Figure:
    nodes = {
        "photo": (0, 0.6, "data", "photo"),
        "backbone": (1.4, 0.6, "frozen", "vision\ntransformer"),
        "captioner": (3.5, 0.6, "learned", "captioner"),
        "word": (5.1, 1.2, "data", 'a word:\n"dog"'),
        "map": (5.1, 0, "data", "its map"),
        "loss": (7.0, 1.2, "rule", "compare with\na human caption"),
        "cut": (6.4, 0, "rule", "threshold"),
        "box": (7.6, 0, "data", "box"),
    }
    paths = ["photo backbone", "captioner word", "captioner map", "word loss", "map cut", "cut box"]
    return diagram(nodes, [("backbone", "captioner", "patches"), *_unlabelled(paths)])


def aligned() -> Figure:
    nodes = {
        "photo": (0, 1.3, "data", "photo"),
        "see": (1.4, 1.3, "frozen", "CLIP and\nDINOv2"),
        "writer": (3.4, 2.4, "learned", "writer"),
        "search": (5.2, 2.4, "rule", "beam search,\nnoun bonus"),
        "text": (7.2, 2.4, "data", "caption"),
        "tower": (7.2, 1.3, "frozen", "CLIP's\ntext tower"),
        "votes": (4.3, 1.3, "learned", "CLIP's vote +\nthe aligner's"),
        "smooth": (4.3, 0, "rule", "smooth along\nDINOv2"),
        "cut": (6.0, 0, "rule", "threshold"),
        "box": (7.2, 0, "data", "box"),
    }
    arrows = [("see", "writer", ""), ("see", "votes", "patches"), ("text", "tower", ""), ("tower", "votes", "a phrase")]
    paths = ["photo see", "writer search", "search text", "votes smooth", "smooth cut", "cut box"]
    return diagram(nodes, arrows + _unlabelled(paths))


def corrected_step() -> Figure:
    nodes = {
        "V": (0, 1.2, "data", "$V, h_{t-1}$"),
        "attend": (1.5, 1.2, "learned", "attention\nEq. 7, 8"),
        "draft": (3.3, 2.4, "learned", "LSTM\nEq. 1-6, 9"),
        "agent": (5.3, 2.4, "learned", "Module III:\nthe agent"),
        "mask": (5.3, 1.2, "rule", "mask\nEq. 10"),
        "again": (5.3, 0, "learned", "the same LSTM"),
        "word": (7.2, 0, "data", "word $w_t$,\nstate $\\tilde h_t$"),
    }
    arrows = [("attend", "draft", ""), ("attend", "mask", "$\\alpha_t$"), ("draft", "agent", "draft")]
    arrows += [("agent", "mask", "  box"), ("mask", "again", "$\\tilde\\alpha_t$")]
    return diagram(nodes, arrows + _unlabelled(["V attend", "again word"]))


def box_search() -> Figure:
    nodes = {
        "alpha": (0, 1.3, "data", "attention\n$\\alpha_t$"),
        "window": (1.9, 1.3, "data", "window"),
        "pool": (3.6, 1.3, "rule", "ROI pooling,\nlast 10 actions"),
        "q": (5.7, 1.3, "learned", "Q-network"),
        "box": (7.4, 1.3, "data", "box"),
        "move": (3.8, 2.4, "rule", "one of 14 moves"),
        "tau": (1.9, 0, "rule", "similarity $\\tau$"),
        "reward": (5.7, 0, "rule", "reward\nEq. 11, 12"),
    }
    arrows = [("alpha", "window", "start"), ("pool", "q", "   state"), ("q", "box", "    trigger")]
    return diagram(
        nodes, arrows + _unlabelled(["window pool", "q move", "move window", "window tau", "tau reward", "reward q"])
    )


def mil() -> Figure:
    nodes = {
        "agent": (0, 1.2, "learned", "the agent"),
        "net": (2.2, 1.2, "learned", "classifier"),
        "max": (4.7, 1.2, "rule", "maximum\nover the boxes"),
        "loss": (7.0, 1.2, "rule", "compare with the\ncaptions' nouns\nEq. 15"),
        "pay": (1.1, 0, "rule", "add the word's score\nto the trigger's reward"),
    }
    arrows = [("agent", "net", "boxes"), ("net", "max", "scores   "), ("max", "loss", "")]
    return diagram(nodes, arrows + _unlabelled(["net pay", "pay agent"]))


def weak_supervision() -> Figure:
    nodes = {
        "set": (0, 0.7, "data", "a data set"),
        "record": (2.2, 1.4, "data", "Record:\nphoto, captions"),
        "train": (4.4, 1.4, "learned", "training"),
        "said": (6.5, 1.4, "data", "the model's\nwords and boxes"),
        "reference": (2.2, 0, "data", "Reference:\nwords, true boxes"),
        "score": (6.5, 0, "rule", "scoring"),
    }
    paths = ["set record", "record train", "train said", "set reference", "reference score", "said score"]
    return diagram(nodes, _unlabelled(paths))


def scoring() -> Figure:
    nodes = {
        "word": (0, 1.3, "data", "a word\nand its box"),
        "said": (2.1, 1.3, "rule", "does a reference\nhave the word?"),
        "iou": (4.7, 1.3, "rule", "is the IoU\nabove 0.5?"),
        "hit": (6.8, 1.3, "data", "a hit in both"),
        "invented": (2.1, 0, "data", "a miss in F1_all;\nF1_loc skips it"),
        "miss": (4.7, 0, "data", "a miss in both"),
    }
    arrows = [("said", "iou", "  yes"), ("iou", "hit", "yes"), ("said", "invented", "no"), ("iou", "miss", "no")]
    return diagram(nodes, [("word", "said", ""), *arrows])


def relation_labels() -> Figure:
    nodes = {
        "text": (0, 0, "data", "a photo's\ncaptions"),
        "tag": (1.6, 0, "rule", "tag each\nword"),
        "chunk": (3.4, 0, "rule", "join verbs and\nprepositions"),
        "keep": (5.4, 0, "rule", "keep the $N_c$\nmost frequent"),
        "z": (7.1, 0, "data", "labels $z$"),
    }
    return diagram(nodes, _unlabelled(["text tag", "tag chunk", "chunk keep", "keep z"]))


def encoder() -> Figure:
    nodes = {
        "photo": (0, 0.6, "data", "photo"),
        "vit": (1.3, 0.6, "frozen", "vision\ntransformer"),
        "patches": (3.0, 0.9, "data", "patches"),
        "cls": (3.0, 0, "data", "[CLS]"),
        "rel": (1.3, 2.1, "learned", "[REL]"),
        "layers": (3.0, 2.1, "learned", "relation layers\nEq. 1"),
        "loss": (6.3, 2.1, "rule", "compare with the\nrelation labels, Eq. 9"),
        "project": (5.2, 0.6, "learned", "stack and\nproject"),
        "V": (6.8, 0.6, "data", "$V$"),
    }
    paths = ["photo vit", "vit patches", "vit cls", "patches layers", "rel layers", "patches project", "cls project"]
    arrows = [("layers", "loss", "$z_{rel}$     "), ("layers", "project", "$z_{rel}$")]
    return diagram(nodes, arrows + _unlabelled([*paths, "project V"]))


def map_to_box() -> Figure:
    nodes = {
        "s": (0, 0, "data", "map $s^*_t$\n$N$ numbers"),
        "up": (1.9, 0, "rule", "stretch, and\nscale to 0..1\nEq. 2"),
        "cut": (3.8, 0, "rule", "cut at $\\rho$\nEq. 5"),
        "largest": (5.6, 0, "rule", "keep the\nlargest region"),
        "box": (7.1, 0, "data", "box $b_t$"),
    }
    return diagram(nodes, _unlabelled(["s up", "up cut", "cut largest", "largest box"]))


def three_models() -> Figure:
    rows = {
        "top-down": [("learned", "attention"), ("rule", "threshold")],
        "pagnet": [("learned", "attention"), ("learned", "an agent's search")],
        "aligned": [("frozen", "phrase against patches"), ("rule", "threshold")],
    }
    nodes: dict[str, Node] = {}
    for n, (name, parts) in enumerate(rows.items()):
        for x, (kind, text) in zip((0, 2.3, 4.9, 6.7), [("data", name), *parts, ("data", "box")], strict=True):
            nodes[f"{n}-{x}"] = (x, 1.6 - 0.8 * n, kind, text)
    return diagram(nodes, [(a, b, "") for a, b in pairwise(nodes) if a[0] == b[0]])


def training() -> Figure:
    nodes = {
        "photo": (0, 1.3, "data", "photos"),
        "backbone": (1.4, 1.3, "frozen", "backbone,\nonce"),
        "cache": (2.9, 1.3, "data", "cached\nfeatures"),
        "model": (4.6, 1.3, "learned", "encoder and\ndecoder"),
        "loss": (6.9, 1.3, "rule", "loss\nEq. 9, 10"),
        "text": (5.7, 2.5, "data", "human captions"),
        "adam": (5.7, 0, "rule", "gradient step"),
    }
    paths = ["photo backbone", "backbone cache", "cache model", "model loss", "text model", "text loss"]
    return diagram(nodes, _unlabelled([*paths, "loss adam", "adam model"]))


def self_critical() -> Figure:
    nodes = {
        "model": (0.2, 1.3, "learned", "captioner"),
        "samples": (2.2, 1.3, "data", "K sampled\ncaptions"),
        "cider": (4.2, 1.3, "rule", "CIDEr-D"),
        "text": (4.2, 2.4, "data", "human captions"),
        "less": (6.4, 1.3, "rule", "subtract\nthe baseline"),
        "push": (3.3, 0, "rule", "make the better ones likelier"),
    }
    paths = ["model samples", "samples cider", "text cider", "less push", "push model"]
    return diagram(nodes, [("cider", "less", "rewards  "), *_unlabelled(paths)])


def switches() -> Figure:
    nodes = {
        "backbone": (0.2, 1.2, "frozen", "backbone\nTables III, VI"),
        "relation": (2.4, 1.2, "learned", "relation layers\nTable V"),
        "tokens": (2.4, 0, "data", "[REL], [CLS]\nTable II"),
        "rgm": (4.8, 0.6, "learned", "GM or RGM: Table II\nheads: Table IV"),
        "decoder": (7.1, 0.6, "learned", "decoder\nTable VI"),
    }
    paths = ["backbone relation", "backbone tokens", "relation tokens", "tokens rgm", "rgm decoder", "decoder rgm"]
    return diagram(nodes, _unlabelled(paths))


def own_data() -> Figure:
    nodes = {
        "files": (0.2, 1.2, "data", "images/,\ncaptions.csv"),
        "check": (2.0, 1.2, "rule", "check,\nand split"),
        "shipped": (3.9, 2.3, "data", "shipped weights"),
        "train": (3.9, 1.2, "learned", "fine-tune"),
        "run": (5.5, 1.2, "data", "a run's\nfolder"),
        "score": (7.0, 1.2, "rule", "evaluate"),
        "boxes": (7.0, 0, "data", "boxes.csv, if any"),
    }
    paths = ["files check", "check train", "shipped train", "train run", "run score", "boxes score"]
    return diagram(nodes, _unlabelled(paths))


def decoder_step() -> Figure:
    nodes = {
        "in": (0, 1.2, "data", "last word,\n$\\bar v + c_{t-1}$"),
        "lstm": (1.5, 1.2, "learned", "LSTM\nEq. 8"),
        "rgm": (3.4, 1.2, "learned", "RGM\nEq. 3, 4, 7"),
        "fusion": (5.4, 1.2, "learned", "fusion\nEq. 6"),
        "word": (7.0, 1.2, "data", "word $y_t$"),
        "V": (2.6, 2.3, "data", "the photo, $V$"),
        "last": (4.2, 2.3, "data", "last map, $s^*_{t-1}$"),
        "map": (3.4, 0, "data", "map $s^*_t$"),
        "cut": (5.4, 0, "rule", "threshold\nEq. 2, 5"),
        "box": (7.0, 0, "data", "box $b_t$"),
    }
    arrows = [("lstm", "rgm", "$h_t$"), ("rgm", "fusion", "$c^g_t, h_t$"), ("fusion", "word", "$c_t$")]
    arrows += [("in", "lstm", ""), ("V", "rgm", ""), ("last", "rgm", ""), ("rgm", "map", "")]
    return diagram(nodes, [*arrows, ("map", "cut", ""), ("cut", "box", "")])

"""A widget in which the reader is PAGNet's agent."""

from functools import partial

import ipywidgets

from wsgic_lib.data.photos import Photo, open_photo
from wsgic_lib.grounding.boxes import from_shares
from wsgic_lib.pagnet.env import BoxSearchEnv
from wsgic_lib.pagnet.mdp import ACTIONS
from wsgic_lib.viz.viewer import data_url, place


class AgentWidget(ipywidgets.VBox):
    """A button for each action. `word` is the number of the query to search for, and `photo` the one it is about."""

    def __init__(self, env: BoxSearchEnv, photo: Photo, word: int = 0) -> None:
        image = open_photo(photo)
        image.thumbnail((480, 480))
        self.env, self.word, self.size, self.picture = env, word, image.size, data_url(image, "jpeg")
        self.view, self.record = ipywidgets.HTML(), ipywidgets.HTML()
        self.buttons = {name: ipywidgets.Button(description=name) for name in ACTIONS}
        for action, button in enumerate(self.buttons.values()):
            button.on_click(partial(self._act, action))
        self.again = ipywidgets.Button(description="start again", button_style="info")
        self.again.on_click(self._start)
        keys = ipywidgets.Box([*self.buttons.values(), self.again], layout={"flex_flow": "row wrap"})
        super().__init__([self.view, keys, self.record])
        self._start()

    def _start(self, button: object = None) -> None:
        _, info = self.env.reset(options={"word": self.word})
        self.rewards: list[float] = []
        self.lines = [f"start: τ = {info['tau']:.2f}"]
        self._show(info, ended=False)

    def _act(self, action: int, button: ipywidgets.Button) -> None:
        if button.disabled:  # a click that was already on its way
            return
        _, reward, ended, _, info = self.env.step(action)
        self.rewards.append(reward)
        name = "trigger, as the steps have run out" if ended and button.description != "trigger" else button.description
        self.lines.append(f"{len(self.rewards)}. {name}: τ = {info['tau']:.2f}, <b>reward {reward:+.3g}</b>")
        self.lines += [f"<b>The episode is over. You earned {sum(self.rewards):+.3g}.</b>"] * ended
        self._show(info, ended)

    def _show(self, info: dict, ended: bool) -> None:
        window = place(from_shares(info["window"], self.size), self.size)
        self.view.value = (
            '<div style="position:relative;width:min(100%,21rem);line-height:0">'
            f'<img alt="The photo to search" style="width:100%" src="{self.picture}">'
            f'<div style="position:absolute;box-sizing:border-box;border:3px solid #E69F00;{window}"></div></div>'
        )
        self.record.value = "<br>".join(reversed(self.lines))
        for button in self.buttons.values():
            button.disabled = ended

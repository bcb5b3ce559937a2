"""Widgets for what needs a running model."""

import io

import ipywidgets

from wsgic_lib.captioner import Captioner
from wsgic_lib.data.photos import open_photo
from wsgic_lib.data.samples import sample_photos
from wsgic_lib.errors import InputError
from wsgic_lib.viz.viewer import viewer_html


class PhotoWidget(ipywidgets.VBox):
    """Upload a photo to have it captioned; type a caption to have that grounded instead."""

    def __init__(self, model: Captioner) -> None:
        self.model, self.photo = model, open_photo(sample_photos()[0])
        self.upload = ipywidgets.FileUpload(accept="image/*", description="Photo")
        self.text = ipywidgets.Text(placeholder="Your own caption, then Enter", continuous_update=False)
        self.message, self.view = ipywidgets.Label(), ipywidgets.HTML()
        super().__init__([ipywidgets.HBox([self.upload, self.text]), self.message, self.view])
        self.upload.observe(self._uploaded, "value")
        self.text.observe(self._update, "value")
        self._update()

    def _uploaded(self, change: dict) -> None:
        files = change["new"]  # a dictionary in ipywidgets 7, which Colab has, and a tuple in 8
        for name, file in files.items() if isinstance(files, dict) else ((file["name"], file) for file in files):
            try:
                self.photo = open_photo(io.BytesIO(file["content"]), name)
            except InputError as error:
                self.message.value = str(error)
            else:
                self._update()

    def _update(self, change: dict | None = None) -> None:
        text = self.text.value.strip()
        try:
            result = self.model.ground(self.photo, text) if text else self.model.caption(self.photo)
            self.view.value, self.message.value = viewer_html(result), ""
        except InputError as error:
            self.message.value = str(error)

"""Widgets for what needs a running model."""

import io

import ipywidgets

from wsgic_lib.captioner import Captioner, checked_caption
from wsgic_lib.data.photos import Photo, open_photo
from wsgic_lib.data.samples import sample_photos
from wsgic_lib.errors import InputError
from wsgic_lib.viz.viewer import viewer_html


class PhotoWidget(ipywidgets.VBox):
    """Upload a photo to have it captioned; type a caption to have that grounded instead."""

    def __init__(self, model: Captioner) -> None:
        self.model = model
        self.upload = ipywidgets.FileUpload(accept="image/*,.heic", description="Photo")
        self.text = ipywidgets.Text(placeholder="Your own caption, then Enter", continuous_update=False)
        self.message, self.view = ipywidgets.Label(), ipywidgets.HTML()
        super().__init__([ipywidgets.HBox([self.upload, self.text]), self.message, self.view])
        self.upload.observe(self._uploaded, "value")
        self.text.observe(self._update, "value")
        self._look_at(sample_photos()[0])

    def _uploaded(self, change: dict) -> None:
        files = change["new"]  # a dictionary in ipywidgets 7, which Colab has, and a tuple in 8
        for name, file in files.items() if isinstance(files, dict) else ((file["name"], file) for file in files):
            try:
                self._look_at(open_photo(io.BytesIO(file["content"]), name))
            except InputError as error:
                self.message.value = str(error)

    def _look_at(self, photo: Photo) -> None:
        """The backbone runs once a photo, however many captions are typed."""
        self.photo = self.model.prepare(photo)
        self.features = self.model.backbone([self.photo.pixels])
        self._update()

    def _update(self, change: dict | None = None) -> None:
        try:
            text = checked_caption(self.text.value.strip()) or self.model.write(self.features)[0]
            result = self.model.ground_features(self.features, [self.photo.size], [[text]])[0][0]
            self.view.value, self.message.value = viewer_html(self.photo.attach(result)), ""
        except InputError as error:
            self.message.value = str(error)

# `pagnet` with the reward as the paper prints it: a CCA cosine, and η = 0.8. It has no teacher, and its boxes fail.
backbone:
  name: vgg16.tv_in1k
model:
  family: pagnet
  channels: 256
  map_passes: 4
  word_width: 192
  width: 320
  attention_width: 64
  update_after: 6
  reward: cca
  eta: 0.8
  agent_photos: 2500
  agent_width: 256
search:
  beam: 10
  bonus: 0.7
epochs: 8
batch_photos: 24
learning_rate: 0.003
weight_decay: 0.1

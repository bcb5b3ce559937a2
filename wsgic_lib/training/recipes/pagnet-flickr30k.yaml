# Song et al.'s own settings for Flickr30k Entities. Their reward fails: --set model.reward=aligned --set model.eta=0.65.
backbone:
  name: vgg16.tv_in1k
model:
  family: pagnet
  channels: 512
  word_width: 300
  agent_width: 1024
  reward: cca
  eta: 0.8
  update_after: 10  # the paper gives neither this nor the number of epochs
max_words: 22
epochs: 20
batch_photos: 13  # 65 captions, for their 64
optimizer: sgd
learning_rate: 0.0001
schedule: constant
weight_decay: 0.0005

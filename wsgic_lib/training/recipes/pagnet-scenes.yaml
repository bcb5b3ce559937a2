# PAGNet on generated scenes, from scratch and with no teacher. A tiny random ViT stands in for VGG16.
backbone:
  name: vit_tiny_patch16_224
  pretrained: false
  size: 96
  shape: {patch_size: 8, embed_dim: 64, depth: 1, num_heads: 2}
model:
  family: pagnet
  channels: 64
  map_passes: 4
  word_width: 16
  width: 96
  attention_width: 32
  dropout: 0.0
  update_after: 3
  reward: own
  agent_photos: 1000
  agent_width: 128
  replay_batch: 128
epochs: 6
batch_photos: 20
learning_rate: 0.003
weight_decay: 0.01

# The top-down model on generated scenes, from scratch. Its backbone is random, so nothing is downloaded.
backbone:
  name: vit_tiny_patch16_224
  pretrained: false
  size: 96
  shape: {patch_size: 8, embed_dim: 64, depth: 1, num_heads: 2}
model:
  width: 96
  ffn_width: 192
  heads: 4
  relation_layers: 1
  relation_heads: 4
  dropout: 0.0
  attention_dropout: 0.0
epochs: 12
batch_photos: 20
learning_rate: 0.004
weight_decay: 0.01

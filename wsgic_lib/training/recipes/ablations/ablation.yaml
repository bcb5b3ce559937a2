# The small top-down model that the ablations change: RGM with both tokens, on all of flickr8k-entities.
backbone:
  name: deit_small_patch16_224.fb_in1k
model:
  width: 96
  ffn_width: 192
  heads: 8
  relation_layers: 1
  relation_heads: 6
  dropout: 0.1
  attention_dropout: 0.0
epochs: 5
batch_photos: 24
learning_rate: 0.004
weight_decay: 0.1

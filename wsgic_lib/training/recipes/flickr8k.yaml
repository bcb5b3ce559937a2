backbone:
  name: deit_small_patch16_224.fb_in1k
model:
  width: 384
  ffn_width: 768
  relation_layers: 1
  relation_heads: 6
  dropout: 0.3
epochs: 8
batch_photos: 24
learning_rate: 0.0015
weight_decay: 0.1

# The top-down model on flickr8k-entities, sized for two CPU cores.
backbone:
  name: deit_small_patch16_224.fb_in1k
model:
  width: 384
  ffn_width: 768
  heads: 6
  relation_layers: 1
  relation_heads: 6
  dropout: 0.4
  attention_dropout: 0.2
  feature_dropout: 0.1
epochs: 12
batch_photos: 24
learning_rate: 0.0015
weight_decay: 0.1

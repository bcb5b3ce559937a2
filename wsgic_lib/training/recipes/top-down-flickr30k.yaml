# Cai, Wang and Yap's own settings for Flickr30k Entities, from their paper and their code.
backbone:
  name: deit_base_patch16_384.fb_in1k
  size: 384
model:
  width: 512
  ffn_width: 2048
  heads: 8
  relation_layers: 3
  relation_heads: 12
  relations: 72
  dropout: 0.5
min_count: 5
max_words: 16
epochs: 20
batch_photos: 10
learning_rate: 0.0005
schedule: steps
max_gradient_norm: null
max_gradient_value: 0.1
scheduled_sampling: 0.05

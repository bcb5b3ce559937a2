# Cai, Wang and Yap's +RL, for the Flickr30k or COCO run that --start names. The number of epochs is ours.
objective: self-critical
self_critical: {baseline: greedy}
epochs: 10
batch_photos: 10
learning_rate: 0.00005
schedule: steps
max_gradient_norm: null
max_gradient_value: 0.1

# PAGNet on flickr8k-entities, sized for one free GPU. The shipped `aligned` supplies its reward.
base: pagnet
model: {update_after: 4, agent_photos: 1500}
epochs: 5
batch_photos: 48

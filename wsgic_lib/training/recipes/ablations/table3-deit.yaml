# Table III: RGM on the base recipe's DeiT. It is Table VI's RGM too.
base: ablation-1500
model: {cls_token: false, rel_token: false}

# Table V: L_r = 6.
base: ablation-1500
model: {relation_layers: 6}

# Table V: L_r = 3.
base: ablation-1500
model: {relation_layers: 3}

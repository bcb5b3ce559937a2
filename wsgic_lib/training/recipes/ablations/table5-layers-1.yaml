# Table V: L_r = 1.
base: ablation-1500
model: {relation_layers: 1}

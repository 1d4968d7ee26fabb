inputs: [site]
facts: node.yaml
release: 25.7.2

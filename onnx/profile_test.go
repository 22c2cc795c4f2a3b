package onnx

// OpenProfiled is Open for one device. Closing the engine leaves ONNX Runtime's profile of each encoder,
// in a file whose name starts with prefix.
func OpenProfiled(config Config, prefix string) (*Engine, error) {
	on, _, err := parseDevice(config.Device)
	if err != nil {
		return nil, err
	}
	on.profile = prefix
	return open(config, on)
}

"""The link over Wi-Fi. A robot loads none of this until `foreflex wifi` has set it up."""

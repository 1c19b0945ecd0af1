"""The one rolling-origin backtest. The live forecast is its last origin."""

"""The methods of Enguehard (2016) and Joder (2011), with the features that only they use."""

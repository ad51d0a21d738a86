from days import days_in

print('A leap year has', days_in(2024))
